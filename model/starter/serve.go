package starter

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"minds/config"
)

const (
	tailBytes   = 1000
	loadTimeout = 5 * time.Minute
)

// Serve downloads weights unless they are cached, and runs them on a free
// loopback port behind a random key. programs is the folder that holds llama.cpp.
func Serve(ctx context.Context, programs string, weights Weights, progress io.Writer) (Found, error) {
	file, err := weights.fetch(ctx, programs, progress)
	if err != nil {
		return Found{}, err
	}
	port, err := freePort()
	if err != nil {
		return Found{}, err
	}
	base, key := "http://127.0.0.1:"+port, rand.Text()
	cmd := exec.Command(filepath.Join(programs, "llama-server"),
		"--model", file, "--host", "127.0.0.1", "--port", port, "--ctx-size", strconv.Itoa(weights.context),
		// One slot gets the whole context. Other Minds' prompts wait in the cache.
		"--parallel", "1", "--cache-ram", "1024", "--no-slots", "--offline", "--jinja",
		"--threads", strconv.Itoa(min(runtime.GOMAXPROCS(0), 8)),
	)
	cmd.Env = append(os.Environ(), "LLAMA_API_KEY="+key)
	server := start(cmd)
	if err := server.await(ctx, base+"/health"); err != nil {
		server.stop()
		return Found{}, err
	}
	settings := config.Model{URL: base + "/v1", Model: weights.name(), Key: config.Secret(key), Context: weights.context}
	return Found{Model: settings, Stop: server.stop, Note: fmt.Sprintf(
		"Using %s, a small open model, on this machine. For much better conversation, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or %s.",
		weights.name(), howToChange,
	)}, settings.Check()
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// process is a running server. err and tail may be read once ended is closed.
type process struct {
	kill  context.CancelFunc
	ended chan struct{}
	err   error
	tail  []byte
}

func (p *process) Write(output []byte) (int, error) {
	p.tail = append(p.tail, output...)
	p.tail = p.tail[max(0, len(p.tail)-tailBytes):]
	return len(output), nil
}

func start(cmd *exec.Cmd) *process {
	life, kill := context.WithCancel(context.Background())
	p := &process{kill: kill, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	endWithParent(cmd)
	go func() {
		defer close(p.ended)
		runtime.LockOSThread() // on Linux, the child ends with the thread that started it
		if p.err = cmd.Start(); p.err == nil {
			context.AfterFunc(life, func() { _ = cmd.Process.Kill() })
			p.err = cmd.Wait()
		}
	}()
	return p
}

func (p *process) stop() {
	p.kill()
	<-p.ended
}

func (p *process) await(ctx context.Context, health string) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for get(ctx, health, func(io.Reader) error { return nil }) != nil {
		select {
		case <-p.ended:
			return fmt.Errorf("llama-server stopped (%w): %s", p.err, p.tail)
		case <-ctx.Done():
			return fmt.Errorf("wait for llama-server: %w", ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}
