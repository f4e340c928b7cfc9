package servers

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// Under this name, the running program is started again as the relay.
const relayName = "weaviate-relay"

func init() {
	if os.Args[0] != relayName {
		return
	}
	if err := relayWeaviate(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	// os.Exit would wait for the race detector.
	syscall.Exit(1)
}

// isolate starts the relay in new namespaces. The listener that it inherits
// stays in ours, and as the first process in its own it takes the server along when it ends.
func (w *WeaviateServer) isolate(program string, listener *net.TCPListener) error {
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	log, err := os.Create(w.log())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	namespaces := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID}
	if os.Getuid() != 0 {
		namespaces.Cloneflags |= syscall.CLONE_NEWUSER
		namespaces.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		namespaces.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	w.relay = &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{relayName, program, w.dir},
		Stdout: log, Stderr: log, ExtraFiles: []*os.File{socket}, SysProcAttr: namespaces,
	}
	// Nothing is written to this pipe. It closes when this process ends.
	if _, err := w.relay.StdinPipe(); err != nil {
		return err
	}
	if err := w.relay.Start(); err != nil {
		return fmt.Errorf("make a network namespace: %w", err)
	}
	return nil
}

func relayWeaviate(program, dir string) error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("raise the loopback interface: %w", err)
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	server := exec.Command(program, "--host", "127.0.0.1", "--port", "8080", "--scheme", "http")
	server.Env = append([]string{"PERSISTENCE_DATA_PATH=" + filepath.Join(dir, "data")}, weaviateSettings...)
	server.Dir, server.Stdout, server.Stderr = dir, os.Stdout, os.Stderr
	if err := server.Start(); err != nil {
		return err
	}
	go forward(listener, "127.0.0.1:8080")

	var failure error
	ended, orphaned := make(chan struct{}), make(chan struct{})
	go func() {
		failure = server.Wait()
		close(ended)
	}()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(orphaned)
	}()
	select {
	case <-ended:
		return failure
	case <-orphaned:
		_ = server.Process.Kill()
		<-ended
		return os.RemoveAll(dir)
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func forward(listener net.Listener, address string) {
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	for {
		outside, err := listener.Accept()
		if err != nil {
			return
		}
		inside, err := net.Dial("tcp", address)
		if err != nil {
			_ = outside.Close()
			continue
		}
		go pour(inside, outside)
		go pour(outside, inside)
	}
}
