// Package version holds masktrack's version.
package version

// Number is the version of the plugin and the tool. scripts/version reads it for Meson, the packages and the images.
const Number = "0.2.0"
