package fakediscord

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	intentGuilds    = 1 << 0
	intentMembers   = 1 << 1
	intentWebhooks  = 1 << 5
	intentPresences = 1 << 8
	intentMessages  = 1 << 9
	intentReactions = 1 << 10
	intentContent   = 1 << 15

	dailyIdentifies = 1000
)

// intent is the DM counterpart of a guild intent, where c is a DM.
func (c *Channel) intent(inGuild int) int {
	if c.kind == DM {
		return inGuild << 3
	}
	return inGuild
}

// session outlives its socket, and keeps events for a resume.
type session struct {
	id      string
	bot     *User
	intents int
	events  [][]byte
	socket  *socket
}

type socket struct {
	conn    *websocket.Conn
	out     chan []byte
	session *session
}

func (k *socket) send(payload []byte) {
	select {
	case k.out <- payload:
	default:
		_ = k.conn.Close() // Discord drops a reader that falls far behind
	}
}

func (k *socket) op(code int, data any) {
	k.send(encode(object{"op": code, "d": data, "s": nil, "t": nil}))
}

func (k *socket) close(code int) {
	_ = k.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	_ = k.conn.Close()
}

func encode(v any) []byte {
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return encoded
}

func (x *session) emit(event string, data object) {
	payload := encode(object{"op": 0, "t": event, "s": len(x.events) + 1, "d": data})
	if x.events = append(x.events, payload); x.socket != nil {
		x.socket.send(payload)
	}
}

func (s *Server) toUser(u *User, event string, data object) {
	for _, x := range s.sessions {
		if x.bot == u {
			x.emit(event, data)
		}
	}
}

func (s *Server) toGuild(g *Guild, event string, data object) {
	for _, x := range s.sessions {
		if !g.down && g.includes(x.bot) && x.intents&intentGuilds != 0 {
			x.emit(event, data)
		}
	}
}

func (s *Server) toReaders(c *Channel, intent int, event string, data func(*session) object) {
	for _, x := range s.sessions {
		if x.intents&intent != 0 && c.may(x.bot, View) && (c.guild == nil || !c.guild.down) {
			x.emit(event, data(x))
		}
	}
}

// GatewayURL is where bots open their sockets.
func (s *Server) GatewayURL() string {
	return "ws" + strings.TrimPrefix(s.http.URL, "http") + "/gateway/"
}

type command struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
}

type login struct {
	Token    string `json:"token"`
	Intents  int    `json:"intents"`
	Session  string `json:"session_id"`
	Sequence int    `json:"seq"`
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	conn.SetReadLimit(4096)
	k := &socket{conn: conn, out: make(chan []byte, 10_000)}
	go func() {
		for payload := range k.out {
			_ = conn.WriteMessage(websocket.TextMessage, payload)
		}
	}()
	s.Do(func() { s.sockets[k] = true })
	k.op(10, object{"heartbeat_interval": 41250})
	for err == nil {
		var c command
		if err = conn.ReadJSON(&c); err == nil {
			s.Do(func() { s.obey(k, c) })
		}
	}
	defer s.lock()()
	if x := k.session; x != nil && x.socket == k {
		if x.socket = nil; websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			delete(s.sessions, x.id)
		}
	}
	delete(s.sockets, k)
	close(k.out)
	_ = conn.Close()
}

func (s *Server) obey(k *socket, c command) {
	var l login
	_ = json.Unmarshal(c.Data, &l) // only op 2 and op 6 carry one
	bot := s.botWith(strings.TrimPrefix(l.Token, "Bot "))
	switch {
	case c.Op == 1:
		k.op(11, nil)
	case c.Op != 2 && c.Op != 6:
		if k.session == nil {
			k.close(4003)
		}
	case k.session != nil:
		k.close(4005)
	case bot == nil:
		k.close(4004)
	case c.Op == 2:
		s.identify(k, bot, l.Intents)
	default:
		s.resume(k, bot, l)
	}
}

func (s *Server) botWith(token string) *User {
	for _, u := range s.users {
		if token != "" && u.Token == token {
			return u
		}
	}
	return nil
}

func (s *Server) identify(k *socket, bot *User, intents int) {
	switch bot.Identifies++; {
	case bot.Identifies >= dailyIdentifies:
		bot.Token = newToken()
		k.close(4004)
	case intents&(intentMembers|intentPresences) != 0, intents&intentContent != 0 && !bot.ContentIntent:
		k.close(4014)
	case time.Since(bot.lastIdentify) < bot.IdentifyInterval:
		k.op(9, false)
	default:
		bot.lastIdentify = time.Now()
		k.session = &session{id: newToken(), bot: bot, intents: intents, socket: k}
		s.sessions[k.session.id] = k.session
		s.ready(k.session)
	}
}

func (s *Server) ready(x *session) {
	guilds, stubs := s.guildsOf(x.bot), []object{}
	for _, g := range guilds {
		stubs = append(stubs, object{"id": g.ID, "unavailable": true})
	}
	x.emit("READY", object{
		"v": 10, "user": x.bot.wire(), "guilds": stubs, "session_id": x.id,
		"resume_gateway_url": s.GatewayURL(), "application": object{"id": x.bot.ID, "flags": 0},
	})
	for _, g := range guilds {
		x.emit("GUILD_CREATE", s.wholeGuild(g, x.bot))
	}
}

func (s *Server) guildsOf(u *User) (guilds []*Guild) {
	for _, g := range sorted(s.guilds) {
		if g.includes(u) {
			guilds = append(guilds, g)
		}
	}
	return guilds
}

func (s *Server) resume(k *socket, bot *User, l login) {
	switch x := s.sessions[l.Session]; {
	case x == nil || x.bot != bot:
		k.op(9, false)
	case l.Sequence > len(x.events):
		k.close(4007)
	default:
		k.session, x.socket = x, k
		for _, payload := range x.events[l.Sequence:] {
			k.send(payload)
		}
		x.emit("RESUMED", object{})
	}
}

// Cut drops every gateway socket without a word. Sessions can be resumed.
func (s *Server) Cut() {
	defer s.lock()()
	for k := range s.sockets {
		_ = k.conn.Close()
	}
}

// Expire is Cut with every session lost, so that nothing is replayed.
func (s *Server) Expire() {
	s.Do(func() { clear(s.sessions) })
	s.Cut()
}

// AskToReconnect sends op 7 to every socket.
func (s *Server) AskToReconnect() {
	defer s.lock()()
	for k := range s.sockets {
		k.op(7, nil)
	}
}

// Close ends a bot's sessions with a close code.
func (s *Server) Close(bot *User, code int) {
	defer s.lock()()
	for id, x := range s.sessions {
		if x.bot != bot {
			continue
		}
		if delete(s.sessions, id); x.socket != nil {
			x.socket.close(code)
		}
	}
}
