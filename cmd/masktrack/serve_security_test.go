//go:build !nogstreamer

package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/cmd/masktrack/internal/web"
	"masktrack/engine/enginetest"
	"masktrack/internal/cliptest"
	"masktrack/internal/rtsptest"
)

// oddCamera answers every RTSP request with a status and headers, in which REQUEST stands for the request's first line.
// It returns its host and port.
func oddCamera(t *testing.T, answer string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	talk := func(conn net.Conn) {
		defer conn.Close()
		for requests := textproto.NewReader(bufio.NewReader(conn)); ; {
			line, _ := requests.ReadLine()
			header, err := requests.ReadMIMEHeader()
			if err != nil {
				return
			}
			fmt.Fprintf(conn, "RTSP/1.0 %s\r\nCSeq: %s\r\n\r\n", strings.ReplaceAll(answer, "REQUEST", line), header.Get("CSeq"))
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go talk(conn)
		}
	}()
	return listener.Addr().String()
}

func TestServeShowsNoPasswordAndOpensOnlyCameraStreams(t *testing.T) {
	t.Parallel()
	const secret = "s3cret"
	camera := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: secret + `@/ !"%`})
	address := camera.URL(rtsptest.H264)
	clip, trap := cliptest.Video(t, filepath.Join(t.TempDir(), "clip.mp4"), 3, mp4), filepath.Join(t.TempDir(), "written")
	echo := oddCamera(t, "500 No REQUEST with "+secret)
	s := startServed(t, enginetest.Miniature(t), "--data", t.TempDir(), "good="+address)
	s.feed("")
	s.awaitCamera("good", web.Running, "")

	cases := []struct{ name, address, why string }{
		{"wrong", strings.Replace(address, secret, secret+"2", 1), "another user name or password"},
		{"path", address + "-no?password=" + secret, "no stream at that path"},
		{"launch", address + `"!filesink%20location=` + trap, "no stream at that path"},
		{"payload", camera.URL(rtsptest.GST), "sends no video in H.264"},
		{"echo", "rtsp://admin:" + secret + "@" + echo + "/", "status 500"},
		{"query", "rtsp://" + echo + "/user=admin&password=" + secret + "&channel=1", "status 500"},
		{"redirect", "rtsp://admin:" + secret + "@" + oddCamera(t, "302 Moved\r\nLocation: file://"+clip) + "/", "redirects in a circle"},
		{"tls", "rtsps://admin:" + secret + "@" + strings.TrimPrefix(selfSigned(t).URL, "https://") + "/", "does not trust its certificate"},
	}
	for _, c := range cases {
		s.expect(http.StatusCreated, "POST", "/api/cameras", fmt.Sprintf(`{"name":%q,"address":%q}`, c.name, c.address))
	}
	for _, c := range cases {
		s.awaitCamera(c.name, web.Reconnecting, c.why)
		s.expect(http.StatusServiceUnavailable, "GET", "/api/cameras/"+c.name+"/picture", "")
	}
	for _, refused := range []string{clip, "file://" + clip, "rtsp-sdp://" + clip, "rtsp://" + clip, address + " ! filesink location=" + trap} {
		s.expect(http.StatusBadRequest, "POST", "/api/cameras", fmt.Sprintf(`{"address":%q}`, refused))
	}
	for _, name := range []string{".", "..", "/", address} {
		s.expect(http.StatusBadRequest, "POST", "/api/cameras", fmt.Sprintf(`{"name":%q,"address":%q}`, name, address))
	}
	s.expect(http.StatusConflict, "POST", "/api/cameras", fmt.Sprintf(`{"name":"good","address":%q}`, address))
	for _, path := range []string{"/", "/metrics", "/healthz", "/api/status", "/api/cameras/good"} {
		s.expect(http.StatusOK, "GET", path, "")
	}
	s.stop()
	for line := range strings.Lines(s.Output() + s.said()) {
		if strings.Contains(line, secret) {
			t.Fatalf("the password shows in %s", line)
		}
	}
	if _, err := os.Stat(trap); err == nil {
		t.Error("an address has written a file")
	}
}

func selfSigned(t *testing.T) *httptest.Server {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestServeTakesATokenAndTLSFromItsConfigFile(t *testing.T) {
	t.Parallel()
	const token = "0123456789abcdef"
	lender, dir := selfSigned(t), t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	for name, content := range map[string][]byte{
		"cert.pem":   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key.pem":    pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"token":      []byte(token + "\r\n"),
		"serve.yaml": []byte("data: state\ntoken-file: token\ntls-cert: cert.pem\ntls-key: key.pem\n"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	model, config := enginetest.Miniature(t), "--config="+filepath.Join(dir, "serve.yaml")
	s := startServed(t, model, config)
	s.client = lender.Client()
	s.expect(http.StatusUnauthorized, "GET", "/api/cameras", "")
	s.token = token
	s.expect(http.StatusOK, "GET", "/api/cameras", "")
	if !strings.HasPrefix(s.url, "https://") || strings.Contains(s.Output(), token) {
		t.Errorf("it printed:\n%s", s.Output())
	}

	var out strings.Builder
	status := run(t.Context(), []string{"serve", "--listen=127.0.0.1:0", "--model", model, config}, console{&out, &out})
	if status != 1 || !strings.Contains(out.String(), "using the data folder "+filepath.Join(dir, "state")) {
		t.Errorf("a second one ends with status %d and %s", status, &out)
	}
	s.stop()
}
