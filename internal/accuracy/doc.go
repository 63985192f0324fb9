// Package accuracy holds the tests of the built plugin, on real weights and footage, against the masks of transformers.
package accuracy
