// Package browsertest drives headless Chromium over WebDriver, with the mouse and the keys that a user has.
package browsertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"masktrack/internal/proctest"
)

// WebDriver's codes for keys.
const (
	Enter   = "\uE007"
	Shift   = "\uE008"
	Control = "\uE009"
	Escape  = "\uE00C"
	Right   = "\uE014"
	Down    = "\uE015"
	Delete  = "\uE017"
	F2      = "\uE032"
)

type object = map[string]any

// A Browser has one page open.
type Browser struct {
	tb     testing.TB
	driver *proctest.Process
	url    string // of its session
}

var listening = regexp.MustCompile(`successfully on port (\d+)\.`)

// Open shows a page on the loopback address, until the test ends. An error in the page's scripts fails the test.
func Open(tb testing.TB, url string) *Browser {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it starts a browser")
	}
	if err := exec.Command("chromedriver", "--version").Run(); err != nil && os.Getenv("CI") != "true" {
		tb.Skipf("SKIPPED for want of chromedriver: %v", err)
	}
	cmd := exec.Command("chromedriver", "--port=0")
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+tb.TempDir())
	b := &Browser{tb: tb, driver: proctest.Start(tb, cmd)}
	b.driver.Await("chromedriver to listen", func() bool { return listening.MatchString(b.driver.Output()) })
	b.url = "http://127.0.0.1:" + listening.FindStringSubmatch(b.driver.Output())[1] + "/session"
	args := []string{
		"--headless", "--window-size=1440,900", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", // so that it ends with its driver
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	var session struct{ SessionID string }
	b.call("POST", "", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": object{"args": args}, "goog:loggingPrefs": object{"browser": "SEVERE"},
	}}}, &session)
	b.url += "/" + session.SessionID
	tb.Cleanup(b.close)
	b.call("POST", "/url", object{"url": url}, nil)
	return b
}

func (b *Browser) close() {
	defer b.call("DELETE", "", object{}, nil)
	var log []struct{ Source, Message string }
	b.call("POST", "/se/log", object{"type": "browser"}, &log)
	for _, entry := range log {
		if entry.Source != "network" { // refusals are meant
			b.tb.Errorf("the browser says: %s", entry.Message)
		}
	}
	if b.tb.Failed() {
		b.tb.Log("the page says:\n", b.Eval("document.body.innerText"))
	}
}

func (b *Browser) must(err error) {
	b.tb.Helper()
	if err != nil {
		b.tb.Fatal(err)
	}
}

func (b *Browser) call(method, path string, body, into any) {
	b.tb.Helper()
	text, err := json.Marshal(body)
	b.must(err)
	request, err := http.NewRequest(method, b.url+path, bytes.NewReader(text))
	b.must(err)
	response, err := http.DefaultClient.Do(request)
	b.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	b.must(err)
	if response.StatusCode != http.StatusOK {
		b.tb.Fatalf("%s %s: %.400s", path, text, data)
	}
	b.must(json.Unmarshal(data, &struct{ Value any }{into}))
}

// Quote writes text as a JavaScript string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// Eval returns the value of a JavaScript expression, in which $ is document.querySelector.
func (b *Browser) Eval(expression string) (value any) {
	b.tb.Helper()
	b.call("POST", "/execute/sync", object{"script": "const $ = (s) => document.querySelector(s); return " + expression, "args": []any{}}, &value)
	return value
}

// Await waits until an expression is true.
func (b *Browser) Await(expression string) {
	b.tb.Helper()
	b.driver.Await(expression, func() bool { return b.Eval("Boolean("+expression+")") == true })
}

// Sees waits until an element is on show with some text.
func (b *Browser) Sees(selector, text string) {
	b.tb.Helper()
	b.Await(fmt.Sprintf("$(%[1]s)?.checkVisibility() && $(%[1]s).innerText.includes(%s)", Quote(selector), Quote(text)))
}

// Click waits for an element, and clicks on it.
func (b *Browser) Click(selector string) {
	b.tb.Helper()
	b.Sees(selector, "")
	var element map[string]string
	b.call("POST", "/element", object{"using": "css selector", "value": selector}, &element)
	for _, id := range element {
		b.call("POST", "/element/"+id+"/click", object{}, nil)
	}
}

func (b *Browser) act(device string, actions ...object) {
	b.tb.Helper()
	b.call("POST", "/actions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

// Press types on whatever has the focus.
func (b *Browser) Press(keys string) {
	b.tb.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	b.act("key", actions...)
}

// Paste puts text in place of all that is in the field with the focus.
func (b *Browser) Paste(text string) {
	b.tb.Helper()
	b.Eval(`document.activeElement.select(), document.execCommand("insertText", false, ` + Quote(text) + `)`)
}

// Holding does something with a key down.
func (b *Browser) Holding(key string, do func()) {
	b.tb.Helper()
	b.act("key", object{"type": "keyDown", "value": key})
	do()
	b.act("key", object{"type": "keyUp", "value": key})
}
