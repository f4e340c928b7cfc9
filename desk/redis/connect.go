package redis

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"minds/config"
)

const (
	dialTimeout = 2 * time.Second
	// replyTimeout leaves room for the largest commit, and for a slow fsync.
	replyTimeout = 5 * time.Second
)

var routeLibraryLog = sync.OnceFunc(func() { goredis.SetLogger(debugLog{}) })

// debugLog keeps the client's own lines, one for each failed dial, off the terminal.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

func connect(ctx context.Context, e config.RedisEndpoint) (goredis.UniversalClient, error) {
	routeLibraryLog()
	options, err := clientOptions(e)
	if err != nil {
		return nil, err
	}
	if e.MasterName != "" {
		return goredis.NewFailoverClient(options.Failover()), nil
	}
	if len(e.Addrs) == 1 {
		client := goredis.NewClient(options.Simple())
		server, err := info(ctx, client, "cluster")
		if err == nil && server["cluster_enabled"] != "1" {
			return client, nil
		}
		_ = client.Close()
		if err != nil {
			return nil, err
		}
	}
	if e.Database != 0 {
		return nil, errors.New("a Cluster has only database 0")
	}
	options.MaxRetries = -1 // a Cluster client retries as it follows redirects
	return goredis.NewClusterClient(options.Cluster()), nil
}

func clientOptions(e config.RedisEndpoint) (options *goredis.UniversalOptions, err error) {
	options = &goredis.UniversalOptions{
		Addrs: e.Addrs, MasterName: e.MasterName, DB: e.Database,
		Username: e.Username, Password: string(e.Password), SentinelPassword: string(e.SentinelPassword),

		DialTimeout: dialTimeout, DialerRetries: 1, MaxRetries: 1,
		ReadTimeout: replyTimeout, WriteTimeout: replyTimeout, ContextTimeoutEnabled: true,

		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	if e.TLS {
		options.TLSConfig, err = tlsConfig(e)
	}
	return options, err
}

func tlsConfig(e config.RedisEndpoint) (*tls.Config, error) {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if e.CA != "" {
		authorities, err := os.ReadFile(e.CA)
		if err != nil {
			return nil, fmt.Errorf("read ca: %w", err)
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("read ca: %s holds no PEM certificate", e.CA)
		}
	}
	if e.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(e.Cert, e.Key)
		if err != nil {
			return nil, fmt.Errorf("read cert and key: %w", err)
		}
		settings.Certificates = []tls.Certificate{certificate}
	}
	return settings, nil
}

// eachServer visits the one server or Sentinel's master, or all of a Cluster's nodes at once.
func (s *Store) eachServer(ctx context.Context, visit func(context.Context, *goredis.Client) error) error {
	if cluster, ok := s.client.(*goredis.ClusterClient); ok {
		return cluster.ForEachShard(ctx, visit)
	}
	return visit(ctx, s.client.(*goredis.Client))
}

// info returns the fields of one section of INFO.
func info(ctx context.Context, server *goredis.Client, section string) (map[string]string, error) {
	sections, err := server.InfoMap(ctx, section).Result()
	for _, fields := range sections {
		return fields, err
	}
	return nil, err
}
