// Package browsertest drives headless Chromium over WebDriver, with the mouse, the keys and the fingers that a user has.
package browsertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"masktrack/internal/proctest"
)

// WebDriver's codes for keys.
const (
	Backspace = "\uE003"
	Enter     = "\uE007"
	Shift     = "\uE008"
	Control   = "\uE009"
	Escape    = "\uE00C"
	Left      = "\uE012"
	Right     = "\uE014"
	Down      = "\uE015"
	Delete    = "\uE017"
	F2        = "\uE032"
)

const patience = time.Minute

type object = map[string]any

// A Browser has one page open.
type Browser struct {
	tb  testing.TB
	url string // of its session
}

var listening = regexp.MustCompile(`successfully on port (\d+)\.`)

// Start runs a browser that reaches only the loopback address, until the test ends.
func Start(tb testing.TB) *Browser {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it starts a browser")
	}
	if err := exec.Command("chromedriver", "--version").Run(); err != nil && os.Getenv("CI") != "true" {
		tb.Skipf("SKIPPED for want of chromedriver: %v", err)
	}
	cmd := exec.Command("chromedriver", "--port=0")
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+tb.TempDir())
	b, driver := &Browser{tb: tb}, proctest.Start(tb, cmd)
	driver.Await("chromedriver to listen", func() bool { return listening.MatchString(driver.Output()) })
	b.url = "http://127.0.0.1:" + listening.FindStringSubmatch(driver.Output())[1] + "/session"
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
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
	tb.Cleanup(func() { b.call("DELETE", "", object{}, nil) })
	return b
}

// A Screen is what a page is shown on.
type Screen struct {
	Width, Height int
	Touch         bool
}

// The usual screens.
var (
	Laptop = Screen{1280, 800, false}
	Phone  = Screen{390, 750, true}
)

// Visit shows a page until a test ends, which may be a subtest, since starting a browser costs more than most visits.
// An error in the page's scripts fails that test.
func (b *Browser) Visit(tb testing.TB, url string, s Screen) *Browser {
	tb.Helper()
	b = &Browser{tb: tb, url: b.url}
	tb.Cleanup(b.leave)
	b.Resize(s)
	b.call("POST", "/url", object{"url": url}, nil)
	return b
}

// Resize puts the page on another screen.
func (b *Browser) Resize(s Screen) {
	b.tb.Helper()
	b.devTools("Emulation.setDeviceMetricsOverride", object{"width": s.Width, "height": s.Height, "deviceScaleFactor": 1, "mobile": s.Touch})
	b.devTools("Emulation.setTouchEmulationEnabled", object{"enabled": s.Touch, "maxTouchPoints": 2})
}

func (b *Browser) devTools(method string, parameters object) {
	b.tb.Helper()
	b.call("POST", "/goog/cdp/execute", object{"cmd": method, "params": parameters}, nil)
}

// Photograph saves the screen as a PNG in the folder that MASKTRACK_SCREENSHOTS names, if it names one.
func (b *Browser) Photograph(name string) {
	b.tb.Helper()
	if folder := os.Getenv("MASKTRACK_SCREENSHOTS"); folder != "" {
		var png []byte
		b.call("GET", "/screenshot", object{}, &png)
		b.must(os.WriteFile(filepath.Join(folder, name+".png"), png, 0o644))
	}
}

func (b *Browser) leave() {
	defer b.call("POST", "/url", object{"url": "about:blank"}, nil)
	b.call("DELETE", "/actions", object{}, nil)
	var log []struct{ Source, Message string }
	b.call("POST", "/se/log", object{"type": "browser"}, &log)
	for _, entry := range log {
		if entry.Source != "network" { // refusals are meant
			b.tb.Errorf("the browser says: %s", entry.Message)
		}
	}
	if b.tb.Failed() {
		b.tb.Log("the page says:\n", b.Eval("document.body.innerText"))
		b.Photograph(strings.ReplaceAll(b.tb.Name(), "/", "-"))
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

// Eval returns the value of a JavaScript expression, in which $ finds an element and $$ a list of them.
func (b *Browser) Eval(expression string) (value any) {
	b.tb.Helper()
	const finders = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)]; "
	b.call("POST", "/execute/sync", object{"script": finders + "return " + expression, "args": []any{}}, &value)
	return value
}

// Await waits until an expression is true.
func (b *Browser) Await(expression string) {
	b.tb.Helper()
	for deadline := time.Now().Add(patience); b.Eval("Boolean("+expression+")") != true; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.tb.Fatalf("waited %v for %s", patience, expression)
		}
	}
}

// Check fails the test unless an expression is true now.
func (b *Browser) Check(expression string) {
	b.tb.Helper()
	if b.Eval("Boolean("+expression+")") != true {
		b.tb.Errorf("it is not so that %s", expression)
	}
}

// Sees waits until an element is on show with some text.
func (b *Browser) Sees(selector, text string) {
	b.tb.Helper()
	b.Await(fmt.Sprintf("$(%[1]s)?.checkVisibility() && $(%[1]s).innerText.includes(%s)", Quote(selector), Quote(text)))
}

// Click waits for an element or an option, and clicks on it.
func (b *Browser) Click(selector string) {
	b.tb.Helper()
	b.Await(fmt.Sprintf("((e) => e && !e.disabled && (e.closest('select') ?? e).checkVisibility())($(%s))", Quote(selector)))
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

// Fill clicks on a field, and pastes text in place of what it has.
func (b *Browser) Fill(selector, text string) {
	b.tb.Helper()
	b.Click(selector)
	b.Paste(text)
}

// Holding does something with a key down.
func (b *Browser) Holding(key string, do func()) {
	b.tb.Helper()
	b.act("key", object{"type": "keyDown", "value": key})
	do()
	b.act("key", object{"type": "keyUp", "value": key})
}
