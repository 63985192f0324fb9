//go:build !nogstreamer

package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"masktrack/engine/enginetest"
)

// parseWithConfig only reads the options: no camera is connected to.
func parseWithConfig(t *testing.T, config string, args ...string) (*serveOptions, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "serve.yaml")
	must(t, os.WriteFile(name, []byte(config), 0o600))
	return parseServe(append([]string{"--config", name}, args...), console{io.Discard, io.Discard})
}

func (o *serveOptions) summary() string {
	text := fmt.Sprintln(o.web.Address, o.web.Token, o.web.Hosts, o.worker.Engine.MaxObjects)
	for _, c := range o.cameras {
		text += fmt.Sprintf("%s|%s|%v\n", c.Name, c.Address.Reveal(), c.Settings)
	}
	return text
}

func serveManual(t *testing.T) string {
	return string(read(t, filepath.Join(enginetest.Root(t), "docs", "serve.md")))
}

func TestServeReadsTheManualsConfigHoweverItIsSaved(t *testing.T) {
	config := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(serveManual(t))[1]
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(config)
	must(t, err)
	const want = `0.0.0.0:8080 replace-with-your-own-token [wall.example] 32
|rtsp://lobby.example/live|{ 0 0}
yard|rtsp://yard.example/live|{ 0 0}
door|rtsp://admin:p@ss@door.example/live|{person, van 5 2}
`
	for name, text := range map[string]string{
		"as it is": config, "CRLF": strings.ReplaceAll(config, "\n", "\r\n"), "BOM": "\ufeff" + config, "UTF-16": utf16,
		"no last newline": strings.TrimSpace(config), "markers": "---\n" + config + "...\n", "trailing spaces": strings.ReplaceAll(config, "\n", " \n"),
	} {
		if o, err := parseWithConfig(t, text); err != nil || o.summary() != want {
			t.Errorf("%s: %v, and:\n%s", name, err, o.summary())
		}
	}
}

func TestServesManualHasEveryOption(t *testing.T) {
	manual := serveManual(t)
	newServeOptions(console{io.Discard, io.Discard}).flags.VisitAll(func(f *flag.Flag) {
		if !strings.Contains(manual, "`--"+f.Name+"`") {
			t.Errorf("it lacks --%s", f.Name)
		}
	})
}

func TestServePrefersTheCommandLineToTheFileAndThatToTheEnvironment(t *testing.T) {
	t.Setenv(tokenVariable, "from-the-variable")
	t.Setenv("XDG_STATE_HOME", "/state")
	for _, c := range []struct{ config, args, want string }{
		{"", "", "127.0.0.1:8080 from-the-variable [] 64\n"},
		{"#", "", "127.0.0.1:8080 from-the-variable [] 64\n"}, // the service's stand-in
		{"# nothing\ncameras:\nlisten:\n", "", "127.0.0.1:8080 from-the-variable [] 64\n"},
		{"cameras:\n- address: rtsp://a.example\n  max-rate:\n  priority:", "", "127.0.0.1:8080 from-the-variable [] 64\n|rtsp://a.example|{ 0 0}\n"},
		{"cameras:\n- yard/gate 2 = rtsp://a.example", "", "127.0.0.1:8080 from-the-variable [] 64\nyard/gate 2|rtsp://a.example|{ 0 0}\n"}, // as on the page
		{"token: 0000000000000012\nmax-objects: '8'", "", "127.0.0.1:8080 0000000000000012 [] 8\n"},
		{"token-file: gone\nmax-objects: 8\ncameras: [rtsp://a.example]", "b=rtsp://b.example/x=1 --token=from-the-command-line --max-objects=9",
			"127.0.0.1:8080 from-the-command-line [] 9\n|rtsp://a.example|{ 0 0}\nb|rtsp://b.example/x=1|{ 0 0}\n"},
	} {
		if o, err := parseWithConfig(t, c.config, strings.Fields(c.args)...); err != nil || o.summary() != c.want || o.site.Data != "/state/masktrack" {
			t.Errorf("%q %s: %v, data in %s, and:\n%s", c.config, c.args, err, o.site.Data, o.summary())
		}
	}
}

func TestServeNamesEachMistakeAndQuotesNoSecret(t *testing.T) {
	t.Setenv(tokenVariable, "")
	const address = "rtsp://admin:s3cret@door.example/live"
	for _, c := range []struct{ config, args, want string }{
		{"", "clip.mp4", "camera 1 of the command line: .* must begin with rtsp://"},
		{"", "site.yaml", "goes after --config"},
		{"", "admin:s3cret@door.example", "must begin with rtsp://"},
		{"", "a=" + address + " a=" + address, `two cameras are named "a"`},
		{"", "--data " + address, "-data: it takes a path"},
		{"", "--listen " + address, "--listen"},
		{"", "--model " + address, "--model"},
		{"", "--max-objects 0", "from 1 to"},
		{"", "--confidence NaN", "from 0 to 1"},
		{"", "--finder upstream", "no detector"},
		{"finder-tiles: 2", "--finder kosmos2@http://127.0.0.1:1", "line 1: finder-tiles: .*only for the built-in finder"},
		{"rtsp: 0.0.0.0:8554", "", "line 1: rtsp: .*needs a token"},
		{"", "--rtsp " + address, "--rtsp: it should be like"},
		{"cameras:\n- address: " + address + "\n  private:", "", "line 3: private: use true or false"},
		{"", "--transport http", "tcp or udp"},
		{"\nlisen: x", "", "line 2: lisen: there is no such setting"},
		{"latency: 1\nlatency: 2", "", "line 2: latency: it is already set on line 1"},
		{"latency: 1,000", "", "line 1: latency: use a whole number"},
		{"listen: 0.0.0.0:8080", "", "line 1: listen: .*needs a token"},
		{"listen: '127.0.0.1:'", "", "line 1: listen: it should be like"},
		{"listen: 127.0.0.1:80800", "", "line 1: listen: it should be like"},
		{"token: s3cret", "", "line 1: token: .*at least 16"},
		{"tls-cert: serve.yaml", "", "line 1: tls-cert: TLS needs both"},
		{"advertise: worker.example:8080", "", "line 1: advertise: .*http or https URL"},
		{"nats: nats://site:1/s3cret@nats.example", "", "line 1: nats: .*%2F"},
		{"nats-key: serve.yaml", "", "line 1: nats-key: .*needs its client certificate"},
		{"device: tpu", "", "line 1: device: "},
		{"tls-key: gone.pem", "", "line 1: tls-key: .*no such file"},
		{"data: ~/state", "", "whole path"},
		{"allow-download: perhaps", "", "true or false"},
		{"token: *s3cret", "", "not YAML"},
		{"token:s3cret", "", "a space after the colon"},
		{address + ": door", "", "no such setting"},
		{"cameras:\n\t- " + address, "", "not YAML: line 2"},
		{"cameras: " + address, "", "line 1: cameras: it is a list"},
		{"cameras:\n- name: .\n  address: " + address, "", `line 2: .*name cannot be "."`},
		{"cameras:\n- ..=" + address, "", `line 2: .*name cannot be ".."`},
		{"cameras:\n- /=" + address, "", `line 2: .*name cannot be "/"`},
		{"cameras:\n- rtsp://admin:s3cret@door.example:/live", "", "line 2: .*from 1 to 65535"},
		{"cameras:\n- name: door", "", "line 2: cameras: .*no address"},
		{"cameras:\n- name: door\n  url: " + address, "", "line 3: url: a camera has only"},
		{"cameras:\n- address: " + address + "\n  max-rate: 2,5", "", "line 3: max-rate: use a number"},
		{"latency: 1\n---\nlatency: 2", "", "first YAML document"},
		{"cameras:\n" + strings.Repeat("- "+address+"\n", 10_001), "", "line 10002: .*limit of 10000"},
		{strings.Repeat("#", maxConfigBytes+1), "", "limit of 8 MiB"},
	} {
		_, err := parseWithConfig(t, c.config, strings.Fields(c.args)...)
		if text := fmt.Sprint(err); !errors.As(err, &usageError{}) || !regexp.MustCompile(c.want).MatchString(text) || strings.Contains(text, "s3cret") {
			t.Errorf("%.80q %s: got %v, want %s", c.config, c.args, err, c.want)
		}
	}
}
