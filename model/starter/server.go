package starter

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// server is an Ollama of our own, which shares nothing with the user's.
type server struct {
	program, url string
	env          []string
	interrupt    context.CancelFunc
	ended        chan struct{}
	// err may be read once ended is closed.
	err error
}

// start returns once the server answers. store is the folder of its models.
func start(ctx context.Context, program, store string, contextTokens int) (*server, error) {
	if err := os.MkdirAll(store, 0o750); err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "OLLAMA_") })
	life, interrupt := context.WithCancel(context.Background())
	s := &server{program: program, url: "http://" + address, interrupt: interrupt, ended: make(chan struct{}), env: append(inherited,
		"HOME="+store, "USERPROFILE="+store, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1",
		"OLLAMA_KEEP_ALIVE=1h", "OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(contextTokens),
	)}
	go s.run(life)
	if err := s.await(ctx); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Env = s.env
	return cmd
}

func (s *server) run(life context.Context) {
	defer close(s.ended)
	// On Linux a child ends with the thread that started it. Left locked, this
	// thread would end with the goroutine and take other callers' children along.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := s.command(life, "serve")
	// An interrupt lets it end its own child. It is killed if that takes too long.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	endWithParent(cmd)
	s.err = run(cmd)
}

func (s *server) stop() {
	s.interrupt()
	<-s.ended
}

func (s *server) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for get(ctx, s.url, func(io.Reader) error { return nil }) != nil {
		select {
		case <-s.ended:
			return fmt.Errorf("the server stopped: %w", s.err)
		case <-ctx.Done():
			return fmt.Errorf("wait for the server: %w", ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
