//go:build !linux

package starter

import "os/exec"

// endWithParent leaves the server in our process group, so that it ends with the terminal.
func endWithParent(*exec.Cmd) {}
