package discord

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"minds/bridges"
	"minds/internal/nap"
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildWebhooks | discordgo.IntentMessageContent |
		discordgo.IntentGuildMessages | discordgo.IntentGuildMessageReactions |
		discordgo.IntentDirectMessages | discordgo.IntentDirectMessageReactions

	handshakeTimeout = 30 * time.Second
	identifyInterval = 5 * time.Second
	// spareIdentifies are left unused each day, since Discord resets a token that uses the last.
	spareIdentifies = 50

	contentCure = "In the developer portal open Bot, and under Privileged Gateway Intents turn on Message Content Intent"
)

var (
	errDisconnected = errors.New("the connection to Discord dropped")
	errStalled      = errors.New("no answer from Discord's gateway")
	errTooSoon      = errors.New("asked by Discord to wait before starting a session")

	fatalCloses = map[int]string{
		4010: "Discord rejects the shard. Update minds",
		4011: "the bot is in too many servers for one connection. In the developer portal open Bot and turn off Public Bot, then remove it from servers that it does not need",
		4012: "Discord no longer serves this version of its gateway. Update minds",
		4013: "Discord rejects the intents that were asked for. Update minds",
		4014: "the bot may not read messages. " + contentCure,
	}
)

// stayConnected reconnects until ctx ends or the operator is needed.
func (c *connection) stayConnected(ctx context.Context) error {
	var g *gateway
	pause := firstPause
	for {
		if g == nil || !g.resumable {
			g = c.newGateway(ctx)
		}
		err := c.awaitIdentifies(ctx)
		if err == nil {
			c.mu.Lock()
			c.dialled = time.Now()
			c.mu.Unlock()
			err = g.serve(ctx, func() {
				c.online.Store(true)
				c.session.Report(nil)
			})
		}
		if c.online.Swap(false) {
			pause = firstPause
		}
		if ctx.Err() != nil || errors.Is(err, bridges.ErrFatal) {
			return err
		}
		c.session.Report(fmt.Errorf("%w; reconnecting", err))
		if errors.Is(err, errTooSoon) {
			pause = max(pause, identifyInterval)
		}
		if !nap.For(ctx, pause) {
			return nil
		}
		pause = min(2*pause, longestPause)
	}
}

// awaitIdentifies asks Discord for the day's count, which covers crash loops and other processes too.
func (c *connection) awaitIdentifies(ctx context.Context) error {
	var answer discordgo.GatewayBotResponse
	if err := c.api.get(ctx, "/gateway/bot", &answer); err != nil {
		return err
	}
	limit := answer.SessionStartLimit
	if limit.Remaining > spareIdentifies {
		return nil
	}
	wait := time.Duration(limit.ResetAfter) * time.Millisecond
	c.session.Report(fmt.Errorf("the bot has connected %d times today, so it waits %s rather than have Discord reset its token",
		limit.Total-limit.Remaining, wait.Round(time.Second)))
	nap.For(ctx, wait)
	return ctx.Err()
}

// gateway is one discordgo session, which is resumed for as long as Discord allows.
type gateway struct {
	session   *discordgo.Session
	resumable bool
	// Each holds one pending signal. heard is for any event, ready for READY and RESUMED.
	heard, ready, dropped chan struct{}

	mu     sync.Mutex
	socket net.Conn
}

func (c *connection) newGateway(ctx context.Context) *gateway {
	g := &gateway{
		session: newSession(c.cfg.Token, c.api.base),
		heard:   make(chan struct{}, 1), ready: make(chan struct{}, 1), dropped: make(chan struct{}, 1),
	}
	g.session.Identify.Intents = intents
	g.session.Compress = false // it would set up a decompressor for each event
	g.session.Dialer = &websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: handshakeTimeout,
		NetDial: func(network, address string) (net.Conn, error) {
			socket, err := (&net.Dialer{Timeout: handshakeTimeout}).DialContext(ctx, network, address)
			g.mu.Lock()
			defer g.mu.Unlock()
			g.socket = socket
			return socket, err
		},
	}
	g.session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) { signal(g.dropped) })
	g.session.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) {
		c.hearing.Lock()
		defer c.hearing.Unlock()
		if ctx.Err() != nil {
			return
		}
		signal(g.heard)
		c.dispatch(e.Type, e.RawData)
		if e.Type == "READY" || e.Type == "RESUMED" {
			signal(g.ready)
		}
	})
	return g
}

// serve opens the socket and returns when it is lost. Closing the socket
// itself ends discordgo's goroutines, and leaves the session resumable.
func (g *gateway) serve(ctx context.Context, onReady func()) error {
	defer g.hangUp()
	resuming := g.resumable
	g.resumable = false
	taken(g.heard)
	taken(g.ready)
	taken(g.dropped)

	if err := g.open(ctx); err != nil {
		_, closed := errors.AsType[*websocket.CloseError](err)
		g.resumable = resuming && !closed && !errors.Is(err, errStalled) && !errors.Is(err, discordgo.ErrWSAlreadyOpen)
		return explain(err)
	}
	if !resuming && !taken(g.heard) {
		return errTooSoon // discordgo would identify again and again
	}
	for timeout := time.After(handshakeTimeout); ; {
		select {
		case <-g.ready:
			g.resumable, timeout = true, nil
			onReady()
		case <-g.dropped:
			g.resumable = g.resumable || taken(g.ready)
			return errDisconnected
		case <-timeout:
			return errStalled
		case <-ctx.Done():
			return nil
		}
	}
}

// open bounds discordgo's Open, which has no deadline, and never returns if it
// is told to reconnect mid-handshake.
func (g *gateway) open(ctx context.Context) error {
	opened := make(chan error, 1)
	go func() { opened <- g.session.Open() }()
	select {
	case err := <-opened:
		return err
	case <-time.After(handshakeTimeout):
		return errStalled
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gateway) hangUp() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.socket != nil {
		_ = g.socket.Close()
	}
}

// explain turns a close code that reconnecting cannot cure into ErrFatal. A
// code sent mid-session is hidden by discordgo, and seen at the next attempt.
func explain(err error) error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	switch {
	case ok && closed.Code == 4004:
		return errBadToken
	case ok && fatalCloses[closed.Code] != "":
		return fmt.Errorf("%w: %s (close code %d)", bridges.ErrFatal, fatalCloses[closed.Code], closed.Code)
	}
	return fmt.Errorf("open Discord's gateway: %w", err)
}

func signal(pending chan struct{}) {
	select {
	case pending <- struct{}{}:
	default:
	}
}

func taken(pending chan struct{}) bool {
	select {
	case <-pending:
		return true
	default:
		return false
	}
}
