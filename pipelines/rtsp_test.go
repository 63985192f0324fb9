package pipelines_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"masktrack/engine/command"
	"masktrack/engine/mask"
	"masktrack/internal/rtsptest"
)

func TestEveryCodecAndTransportUntilCtrlC(t *testing.T) {
	server, dir := rtsptest.Start(t, rtsptest.Options{User: "admin", Password: "secret", Rate: 5}), t.TempDir()
	args := cheaply(t, "-e", "masktrack", "name=m")
	var names, branches []string
	for _, codec := range []rtsptest.Codec{rtsptest.H264, rtsptest.H265, rtsptest.MJPEG} {
		for _, transport := range []string{"tcp", "udp"} {
			i, name := len(names), fmt.Sprint(codec, "-", transport)
			names = append(names, filepath.Join(dir, name))
			args = append(args, fmt.Sprintf("sink_%d::seeds=%s", i, squareSeed))
			branches = append(branches, strings.Fields(fmt.Sprintf(`
				masksrc location=%[1]s transport=%[2]s ! m.sink_%[3]d
				m.src_%[3]d ! tee name=tee%[3]d ! queue ! maskenc ! filesink buffer-mode=unbuffered async=false location=%[4]s.jsonl
				tee%[3]d. ! queue ! maskoverlay ! masksink async=false location=%[4]s.mp4`, server.URL(codec), transport, i, names[i]))...)
		}
	}
	rig{T: t, dir: dir}.forceRace("500") // which a live pipeline cannot lose, though none of its sinks waits
	l := start(t, "gst-launch-1.0", append(args, branches...)...)
	for _, name := range names {
		l.Await("masks on "+name, func() bool { return timesTracked(linesSoFar[mask.Frame](t, name+".jsonl")) >= 3 })
	}
	l.Signal(os.Interrupt)
	if err := l.Wait(); err != nil {
		t.Fatalf("after Ctrl-C: %v\n%s", err, l.printed())
	}

	for _, name := range names {
		results := linesSoFar[mask.Frame](t, name+".jsonl")
		for i, f := range results {
			if f.Number != int64(i) || time.Since(f.UTC).Abs() > time.Hour || f.State != mask.Stale && !followsSquare(f) {
				line, _ := json.Marshal(f)
				t.Fatalf("line %d of %s.jsonl is %s", i, name, line)
			}
		}
		decoded := rig{T: t}.launch("-v filesrc location=" + name + ".mp4 ! decodebin ! fakesink silent=false")
		if n := strings.Count(decoded, "last-message = chain"); n != len(results) {
			t.Errorf("%s.mp4 has %d frames, want %d", name, n, len(results))
		}
	}
}

// dial connects to the port that gst-launch -v says a named element has taken.
func (l live) dial(element string) net.Conn {
	l.t.Helper()
	taken := regexp.MustCompile(":" + element + `: current-port = (\d+)\n`)
	l.Await("the port for "+element, func() bool { return taken.MatchString(l.printed()) })
	conn, err := net.Dial("tcp", "127.0.0.1:"+taken.FindStringSubmatch(l.printed())[1])
	if err == nil {
		l.t.Cleanup(func() { conn.Close() })
		err = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	}
	if err != nil {
		l.t.Fatal(err)
	}
	return conn
}

// readUntil returns the next line that is wanted.
func readUntil[T any](t *testing.T, lines *bufio.Scanner, wanted func(T) bool) (v T) {
	t.Helper()
	for lines.Scan() {
		var v T
		if err := json.Unmarshal(lines.Bytes(), &v); err != nil {
			t.Fatalf("%s: %v", lines.Text(), err)
		}
		if wanted(v) {
			return v
		}
	}
	t.Fatalf("the lines ended: %v", lines.Err())
	return v
}

func TestOverTCP(t *testing.T) {
	server := rtsptest.Start(t, rtsptest.Options{})
	l := start(t, "./over-tcp.sh", cheaply(t, server.URL(rtsptest.H264), "0", "0", "0", "-v")...)
	commands, events, results := l.dial("commands"), bufio.NewScanner(l.dial("events")), bufio.NewScanner(l.dial("results"))
	ask := func(format string, args ...any) command.Event {
		fmt.Fprintf(commands, format+"\n", args...)
		return readUntil(t, events, func(e command.Event) bool { return e.Type == command.Reply })
	}

	seen := readUntil(t, results, func(f mask.Frame) bool { return f.Number >= 5 })
	if reply := ask(`{"op":"seed","name":"square","points":[[160,120]],"frame":%d}`, seen.Number); !reply.OK {
		t.Fatalf("a seed on a frame that has been seen: %+v", reply)
	}
	readUntil(t, results, followsSquare)
	if reply := ask(`{"op":"drop","name":"circle"}`); reply.OK || !strings.Contains(reply.Error, "control line 2") {
		t.Errorf("dropping what is not there: %+v", reply)
	}

	commands.Close() // tracking goes on with no one to command it, and readers may still join
	first := readUntil(t, bufio.NewScanner(l.dial("results")), followsSquare)
	readUntil(t, results, func(f mask.Frame) bool { return followsSquare(f) && f.TrackedFrame > first.Number })
}
