//go:build !linux

package servers

import "os/exec"

func endWithParent(*exec.Cmd) {}
