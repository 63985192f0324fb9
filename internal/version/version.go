// Package version holds masktrack's version.
package version

// Number is the version of the plugin and the tool.
const Number = "0.1.0"
