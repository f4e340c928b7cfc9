package starter

import (
	"os/exec"
	"syscall"
)

// endWithParent also keeps Ctrl-C from reaching the server while the host finishes its turns.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
