package web

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var privateRoutes = []string{
	"GET /api/cameras", "POST /api/cameras", "GET /api/cameras/door", "PATCH /api/cameras/door", "DELETE /api/cameras/door",
	"GET /api/cameras/door/picture", "POST /api/pictures", "POST /api/commands", "GET /api/stream", "GET /api/status",
	"GET /metrics", "POST /upload", "POST /upload_rle",
}

// Each is refused before a port is taken.
func TestListenRefuses(t *testing.T) {
	const free = "127.0.0.1:0"
	for _, c := range []struct {
		Options
		want string
	}{
		{Options{Address: ":0"}, "needs a token"},
		{Options{Address: "0.0.0.0:0"}, "needs a token"},
		{Options{Address: "[::]:0"}, "needs a token"},
		{Options{Address: "8080"}, "should be like"},
		{Options{Address: free, Token: "hunter2"}, "at least 16"},
		{Options{Address: free, Token: "hunter2 " + testToken}, "only ASCII"},
		{Options{Address: free, CertFile: "cert.pem"}, "both"},
		{Options{Address: free, Advertise: "http://me:hunter2@127.0.0.1"}, "no login or path"},
	} {
		s, err := Listen(c.Options)
		if err == nil {
			s.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want %q", c.Options, err, c.want)
		}
	}
}

func TestToken(t *testing.T) {
	r := start(t, Options{Token: testToken}, newFake("w", "door"))
	for _, route := range privateRoutes {
		for _, wrong := range []string{"", "Bearer", "Bearer " + testToken[1:], "Basic " + testToken} {
			r.expect(401, "token", route+"?token="+testToken, "", "Authorization", wrong)
		}
	}
	for _, route := range []string{"GET /", "GET /page/main.js", "GET /healthz"} {
		r.expect(200, "", route, "", "Authorization", "")
	}
	r.expect(200, "door", "GET /api/cameras", "")
	r.expect(200, `masktrack_http_refused_total{reason="token"} 52`, "GET /metrics", "")
}

func TestForeignRequests(t *testing.T) {
	r := start(t, Options{Hosts: []string{"Wall.example"}}, newFake("w", "door"))
	for _, route := range append(privateRoutes, "GET /", "GET /healthz") {
		for _, host := range []string{"other.example", "localhost.other.example:80", "127.0.0.1.other.example", "192.0.2.1"} {
			r.expect(403, "--hosts", route, "", "Host", host)
		}
		for _, origin := range []string{"http://other.example", "null", "http://127.0.0.1", r.url + ".other.example"} {
			r.expect(403, "other sites", route, "", "Origin", origin)
		}
		r.expect(403, "other sites", route, "", "Sec-Fetch-Site", "cross-site")
		r.expect(403, "other sites", route, "", "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe")
	}
	for _, host := range []string{"localhost:9000", "[::1]:9000", "wall.example."} {
		r.expect(200, "door", "GET /api/cameras", "", "Host", host, "Origin", "https://"+host, "Sec-Fetch-Site", "same-origin")
	}
	link := r.expect(200, "<title>", "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	if policy := link.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

// This test calls the guard directly, which is sure to outrun the rate on a loaded machine.
func TestRate(t *testing.T) {
	handler := newGuard(testToken, nil, nil).around(http.NotFoundHandler())
	limited := func(from, token string) bool {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://127.0.0.1/", nil)
		r.RemoteAddr = from
		r.Header.Set("Authorization", "Bearer "+token)
		handler.ServeHTTP(w, r)
		return w.Code == http.StatusTooManyRequests && w.Header().Get("Retry-After") != ""
	}
	n := 0
	for n < 100*requestBurst && !limited("127.0.0.1:1", "wrong") {
		n++
	}
	if n < requestBurst || n == 100*requestBurst {
		t.Errorf("%d requests were let in", n)
	}
	if limited("127.0.0.1:1", testToken) || limited("127.0.0.2:1", "wrong") {
		t.Error("one client used up another's rate")
	}
}

func TestBodyLimits(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	r.client.Transport.(*http.Transport).ExpectContinueTimeout = writeTimeout // so the body is never sent
	for route, limit := range map[string]int{"POST /api/cameras": maxBody, "POST /api/commands": 4 << 20, "POST /upload_rle": maxUpload} {
		r.expect(413, "over the limit", route, strings.Repeat(" ", limit+1), "Expect", "100-continue")
	}
	unmeasured := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat(" ", maxBody+1)))
	unmeasured.ContentLength = -1
	if _, err := readBody(httptest.NewRecorder(), unmeasured, maxBody); statusOf(err) != 413 {
		t.Errorf("a body of no stated length: %v", err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	r := start(t, Options{}, newFake("w", "door"))
	address := strings.Replace(r.url, "http://", "rtsp://me:hunter2@", 1)
	escaped := strings.ReplaceAll(address, "/", "%2F")
	for _, c := range [][2]string{
		{"POST /api/cameras", `{"` + address + `":1}`},
		{"POST /api/cameras", address},
		{"POST /api/commands", `{"op":"drop","camera":"` + address + `"}`},
		{"GET /api/cameras/" + escaped, ""},
		{"DELETE /api/cameras/" + escaped, ""},
		{"GET /api/cameras/" + escaped + "/picture", ""},
		{"GET /api/stream?camera=" + escaped, ""},
	} {
		if got := r.do(c[0], c[1]); got.status/100 != 4 || strings.Contains(got.body, "hunter2") {
			t.Errorf("%s: %d %s", c, got.status, got.body)
		}
	}
}

// withTLS gives options httptest's self-signed certificate, and returns a client that trusts it.
func withTLS(t *testing.T, o Options) (Options, *http.Client) {
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	check(t, err)
	o.CertFile, o.KeyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	check(t, os.WriteFile(o.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	check(t, os.WriteFile(o.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return o, lender.Client()
}
