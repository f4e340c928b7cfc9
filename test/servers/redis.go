package servers

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// RedisServer is one redis-server process, whose port and data outlast a restart.
type RedisServer struct {
	// URL is the value for redis.url.
	URL string
	// Dir holds its files.
	Dir string

	t       testing.TB
	port    string
	args    []string
	cliArgs []string
	process *Process
}

// Redis starts a server that syncs every write. Settings are further arguments,
// such as "--maxmemory", "5mb".
func Redis(t testing.TB, settings ...string) *RedisServer {
	t.Helper()
	r := newRedis(t)
	r.args = append(r.args, settings...)
	r.Start()
	return r
}

func newRedis(t testing.TB) *RedisServer {
	r := &RedisServer{t: t, Dir: t.TempDir(), port: strconv.Itoa(FreePort(t))}
	r.URL = "redis://" + r.Addr()
	r.args = []string{"--bind", "127.0.0.1", "--port", r.port, "--dir", r.Dir, "--appendonly", "yes", "--appendfsync", "always", "--save", ""}
	return r
}

// Addr is its host and port.
func (r *RedisServer) Addr() string { return "127.0.0.1:" + r.port }

// Start runs the server again after Stop, and waits until it has loaded its data.
func (r *RedisServer) Start() {
	r.t.Helper()
	r.process = Start(r.t, exec.Command(Tool(r.t, "conda/bin/redis-server"), r.args...))
	r.await("PONG", "ping")
}

// Stop kills the server without warning.
func (r *RedisServer) Stop() { r.process.Kill() }

// Do runs one command through redis-cli, and returns what that prints.
func (r *RedisServer) Do(command ...string) string {
	args := append(append([]string{"-h", "127.0.0.1", "-p", r.port}, r.cliArgs...), command...)
	output, _ := exec.Command(Tool(r.t, "conda/bin/redis-cli"), args...).CombinedOutput()
	return strings.TrimSpace(string(output))
}

func (r *RedisServer) await(text string, command ...string) {
	r.t.Helper()
	Await(r.t, fmt.Sprintf("Redis to answer %v with %s", command, text), func() bool {
		select {
		case <-r.process.Done():
			r.t.Fatal("redis-server ended")
		default:
		}
		return strings.Contains(r.Do(command...), text)
	})
}

// RedisCluster starts three masters. The URL of any one reaches them all.
func RedisCluster(t testing.TB) []*RedisServer {
	t.Helper()
	const size, slots = 3, 16384
	var nodes []*RedisServer
	for i := range size {
		bus := strconv.Itoa(FreePort(t))
		node := Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus)
		node.Do("cluster", "addslotsrange", strconv.Itoa(i*slots/size), strconv.Itoa((i+1)*slots/size-1))
		for _, earlier := range nodes {
			earlier.Do("cluster", "meet", "127.0.0.1", node.port, bus)
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		node.await("cluster_state:ok", "cluster", "info")
	}
	return nodes
}

// RedisSentinel starts a master, a replica and a Sentinel, whose URL finds the master.
func RedisSentinel(t testing.TB) (sentinel, master, replica *RedisServer) {
	t.Helper()
	master = Redis(t, "--repl-diskless-sync-delay", "0")
	replica = Redis(t, "--replicaof", "127.0.0.1", master.port)
	replica.await("master_link_status:up", "info", "replication")

	sentinel = newRedis(t)
	settings := redisFile(t, sentinel.Dir, "sentinel.conf", fmt.Appendf(nil,
		"bind 127.0.0.1\nport %s\nsentinel monitor desk 127.0.0.1 %s 1\nsentinel down-after-milliseconds desk 3000\n", sentinel.port, master.port))
	sentinel.args = []string{settings, "--sentinel"}
	sentinel.URL += "?master_name=desk"
	sentinel.Start()
	sentinel.await("master-link-status\nok", "sentinel", "replicas", "desk")
	return sentinel, master, replica
}

// RedisTLS starts a server that wants TLS, a client certificate and a password.
func RedisTLS(t testing.TB, password string) *RedisServer {
	t.Helper()
	r := newRedis(t)
	cert, key := redisCertificate(t)
	r.args = append(r.args, "--port", "0", "--tls-port", r.port, "--requirepass", password,
		"--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert)
	r.cliArgs = []string{"--tls", "--cacert", cert, "--cert", cert, "--key", key, "--no-auth-warning", "-a", password}
	options := url.Values{"ca": {cert}, "cert": {cert}, "key": {key}}
	r.URL = (&url.URL{Scheme: "rediss", User: url.UserPassword("", password), Host: r.Addr(), RawQuery: options.Encode()}).String()
	r.Start()
	return r
}

func redisCertificate(t testing.TB) (certFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "redis"
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	return redisFile(t, dir, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		redisFile(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func redisFile(t testing.TB, dir, name string, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
