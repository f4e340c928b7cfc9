package servers

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ServerName follows the colon in every id on a test homeserver.
const ServerName = "minds.test"

// Homeserver is a running Synapse.
type Homeserver struct {
	URL string

	t        testing.TB
	dir      string
	settings map[string]any
	process  *Process
}

// Synapse starts a homeserver on loopback, with open registration and neither
// federation nor rate limits. Appservices are the contents of registration files.
// It takes seconds, so share one among subtests.
func Synapse(t testing.TB, appservices ...[]byte) *Homeserver {
	t.Helper()
	port, dir := FreePort(t), t.TempDir()
	h := &Homeserver{URL: fmt.Sprintf("http://127.0.0.1:%d", port), t: t, dir: dir, settings: synapseSettings(dir, port)}
	h.settings["log_config"] = h.write("log.yaml", []byte(
		`{"version": 1, "handlers": {"console": {"class": "logging.StreamHandler"}}, "root": {"level": "ERROR", "handlers": ["console"]}}`))
	var registrations []string
	for _, registration := range appservices {
		registrations = append(registrations, h.write(rand.Text()+".yaml", registration))
		h.settings["app_service_config_files"] = registrations
	}
	h.start()
	return h
}

func synapseSettings(dir string, port int) map[string]any {
	type object = map[string]any
	free := object{"per_second": 10_000, "burst_count": 10_000}
	seed := make([]byte, 32)
	_, _ = rand.Read(seed)
	return object{
		"server_name": ServerName, "report_stats": false,
		"pid_file": filepath.Join(dir, "pid"), "media_store_path": filepath.Join(dir, "media"),
		"database":    object{"name": "sqlite3", "args": object{"database": filepath.Join(dir, "synapse.db")}},
		"signing_key": "ed25519 test " + base64.RawStdEncoding.EncodeToString(seed), "macaroon_secret_key": rand.Text(),
		"listeners": []object{{
			"port": port, "type": "http", "bind_addresses": []string{"127.0.0.1"}, "resources": []object{{"names": []string{"client"}}},
		}},
		"trusted_key_servers": []string{}, "federation_domain_whitelist": []string{},
		"presence": object{"enabled": false}, "push": object{"enabled": false},
		"enable_registration": true, "enable_registration_without_verification": true, "bcrypt_rounds": 4,
		"rc_message": free, "rc_registration": free, "rc_room_creation": free, "rc_joins_per_room": free, "rc_media_create": free,
		"rc_key_requests": free,
		"rc_login":        object{"address": free, "account": free, "failed_attempts": free},
		"rc_joins":        object{"local": free, "remote": free},
		"rc_invites":      object{"per_room": free, "per_user": free, "per_issuer": free},
	}
}

func (h *Homeserver) write(name string, content []byte) string {
	path := filepath.Join(h.dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		h.t.Fatal(err)
	}
	return path
}

func (h *Homeserver) start() {
	h.t.Helper()
	settings, err := json.Marshal(h.settings)
	if err != nil {
		h.t.Fatal(err)
	}
	cmd := exec.Command(Tool(h.t, "py/bin/python"), "-m", "synapse.app.homeserver", "-c", h.write("homeserver.yaml", settings))
	cmd.Dir = h.dir
	h.process = Start(h.t, cmd)
	Await(h.t, "Synapse", func() bool {
		select {
		case <-h.process.Done():
			h.t.Fatal("Synapse stopped")
		default:
		}
		response, err := http.Get(h.URL + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Restart kills the homeserver and starts it again with its data, and with these settings changed.
func (h *Homeserver) Restart(settings map[string]any) {
	h.t.Helper()
	h.process.Kill()
	maps.Copy(h.settings, settings)
	h.start()
}

// MatrixUser is an account on a test homeserver, with one device.
type MatrixUser struct {
	ID       string `json:"user_id"`
	Token    string `json:"access_token"`
	Device   string `json:"device_id"`
	Password string `json:"password"`
}

// Register makes an account whose user name is name with a random ending, and whose display name is name.
func (h *Homeserver) Register(t testing.TB, name string) MatrixUser {
	t.Helper()
	user := MatrixUser{Password: rand.Text()}
	h.Call(t, "", "POST", "/v3/register", map[string]any{
		"username": strings.ToLower(name + "-" + rand.Text()[:6]), "password": user.Password, "auth": map[string]string{"type": "m.login.dummy"},
	}, &user)
	h.Call(t, user.Token, "PUT", "/v3/profile/"+user.ID+"/displayname", map[string]string{"displayname": name}, nil)
	return user
}

// Call makes a request below /_matrix/client, which must succeed. Body and result may be nil.
func (h *Homeserver) Call(t testing.TB, token, method, path string, body, result any) {
	t.Helper()
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			t.Fatal(err)
		}
	}
	request, err := http.NewRequestWithContext(t.Context(), method, h.URL+"/_matrix/client"+path, &encoded)
	if err != nil {
		t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var answer json.RawMessage
	if err = json.NewDecoder(response.Body).Decode(&answer); err == nil && result != nil {
		err = json.Unmarshal(answer, result)
	}
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s %s %v", method, path, response.Status, answer, err)
	}
}
