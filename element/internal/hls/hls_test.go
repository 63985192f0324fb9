package hls

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// read serves pages, or for any other path the path itself, and returns the stream of the page /a.
func read(t *testing.T, pages map[string]func() string) (string, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := r.URL.Path
		if page := pages[text]; page != nil {
			text = page()
		}
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(strings.ReplaceAll(text, "HOST", r.Host)))
	}))
	defer server.Close()
	var stream strings.Builder
	err := Copy(t.Context(), &stream, strings.Replace(server.URL, "://", "://me:secret@", 1)+"/a")
	return stream.String(), err
}

func page(text string) func() string { return func() string { return text } }

func TestALivePlaylistIsJoinedNearItsEndAndEachSegmentReadOnce(t *testing.T) {
	var loads atomic.Int32
	got, err := read(t, map[string]func() string{
		"/a": page("#EXTM3U\r\n#EXT-X-STREAM-INF:CODECS=\"a,b\",BANDWIDTH=9\r\nv/rich\r\n#EXT-X-STREAM-INF:BANDWIDTH=1\r\npoor\r\n"),
		"/v/rich": func() string {
			first := 10 + loads.Add(1)
			text := fmt.Sprintf("#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:%d\n#EXT-X-MAP:URI=\"http://HOST/init\"\n", first)
			for n := range int32(5) {
				text += fmt.Sprintf("#EXTINF:1,\n%d\n", first+n)
			}
			return text + map[int32]string{13: "#EXT-X-ENDLIST"}[first]
		},
	})
	if want := "/init/v/13/v/14/v/15/v/16/v/17"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestRangesAndEncryption(t *testing.T) {
	const key = "0123456789abcdef"
	block, _ := aes.NewCipher([]byte(key))
	hidden := append([]byte("plain"), bytes.Repeat([]byte{11}, 11)...)
	cipher.NewCBCEncrypter(block, append(make([]byte, 15), 2)).CryptBlocks(hidden, hidden)
	got, err := read(t, map[string]func() string{
		"/a": page("#EXTM3U\n#EXT-X-BYTERANGE:2@3\n0123456789\n#EXT-X-BYTERANGE:3\n0123456789\n" +
			"#EXT-X-KEY:METHOD=AES-128,URI=\"key\"\nhidden\n#EXT-X-KEY:METHOD=NONE\nopen\n#EXT-X-ENDLIST\n"),
		"/key": page(key), "/hidden": page(string(hidden)),
	})
	if want := "23456plain/open"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTheLoginGoesToNoOtherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
	}))
	defer other.Close()
	if got, err := read(t, map[string]func() string{"/a": page("#EXTM3U\n" + other.URL + "\n#EXT-X-ENDLIST")}); got != `""` || err != nil {
		t.Errorf("the other host is told %s, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#EXTM3U\n#EXT-X-KEY:METHOD=AES-128,IV=0x12\n#EXT-X-MAP:URI=\"a\",BYTERANGE=\"1@2\"\n#EXT-X-BYTERANGE:2\nb")
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := parse(text)
		for _, s := range list.segments {
			if s.uri == "" || s.length < 0 {
				t.Fatalf("a segment is %+v", s)
			}
		}
	})
}
