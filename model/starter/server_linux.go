package starter

import (
	"os/exec"
	"syscall"
)

// endWithParent uses a signal that lets Ollama end its own child. It also keeps
// Ctrl-C from reaching the server while the host finishes its turns.
func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM, Setpgid: true}
}
