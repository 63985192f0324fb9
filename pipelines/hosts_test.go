package pipelines_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/mask"
	"masktrack/internal/proctest"
)

const (
	hostSeed  = "dog:30,20,90,70"
	goRefusal = "a Go program cannot load libgstmasktrack.so"
	endless   = "videotestsrc is-live=true ! video/x-raw,format=I420,width=162,height=90,framerate=10/1"
)

// A host is a running example that takes orders on its standard input.
type host struct {
	*proctest.Process
	t      *testing.T
	orders io.WriteCloser
	cmd    *exec.Cmd
}

func startHost(t *testing.T, program string, args ...string) host {
	t.Setenv("PYTHONUNBUFFERED", "") // it would let the two outputs mix within a line
	cmd := exec.Command(program, args...)
	orders, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	return host{proctest.Start(t, cmd), t, orders, cmd}
}

func (h host) tell(format string, args ...any) {
	h.t.Helper()
	if _, err := fmt.Fprintf(h.orders, format+"\n", args...); err != nil {
		h.t.Fatal(err)
	}
}

func (h host) await(text string) {
	h.t.Helper()
	h.Await(text, func() bool { return strings.Contains(h.Output(), text) })
}

func (h host) linesOf(camera string) string {
	var lines strings.Builder
	for line := range strings.Lines(h.Output()) {
		if strings.HasPrefix(line, camera+" ") {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

// visit adds the rig's video as a camera, waits for what its result lines say, and removes it.
func (h host) visit(r rig, want string) {
	h.t.Helper()
	want = h.linesOf("yard") + want
	h.tell("add yard %s filesrc location=%q ! decodebin", hostSeed, r.video)
	h.Await("the whole video", func() bool { return strings.Count(h.linesOf("yard"), "\n") >= strings.Count(want, "\n") })
	if got := h.linesOf("yard"); got != want {
		h.t.Errorf("the host prints\n%s\nwant\n%s", got, want)
	}
	h.tell("remove yard")
}

// wantGone waits for the refusal of a command to a camera.
func (h host) wantGone(camera string) {
	h.t.Helper()
	h.tell(`{"op":"drop","camera":%q}`, camera)
	h.await(fmt.Sprintf("%q", camera))
}

func (h host) end() {
	h.t.Helper()
	h.orders.Close()
	if err := h.Wait(); err != nil {
		h.t.Fatal(err)
	}
}

// hostLines is what a host should print for the rig's video.
func (r rig) hostLines() string {
	r.run("./one-box.sh", r.video, hostSeed, filepath.Join(r.dir, "masks.jsonl"), r.model)
	var want strings.Builder
	for _, f := range readLines[mask.Frame](r, "masks.jsonl") {
		for _, o := range f.Objects {
			if m := o.Mask; m != nil {
				fmt.Fprintln(&want, "yard", f.Number, o.Name, m.Box.Min.X, m.Box.Min.Y, m.Box.Max.X, m.Box.Max.Y, m.Area)
			}
		}
	}
	if want.Len() == 0 {
		r.Fatal("the object is never visible")
	}
	return want.String()
}

func (r rig) buildGo(folder string) string {
	program := filepath.Join(r.dir, filepath.Base(folder))
	r.run("go", "build", "-buildmode=pie", "-ldflags=-s", "-o", program, folder)
	return program
}

func TestHosts(t *testing.T) {
	r := newRig(t)
	t.Setenv("PYTHONWARNINGS", "error::DeprecationWarning")
	want := r.hostLines()
	inC, inGo := r.buildC("hosts/cameras.c"), r.buildGo("./hosts/go")

	for language, program := range map[string]string{"C": inC, "Python": "hosts/cameras.py", "Go": inGo} {
		t.Run(language+" adds and removes cameras while playing", func(t *testing.T) {
			h := startHost(t, program, r.model, "max-age=600000")
			h.tell("add door %s %s", hostSeed, endless)
			h.await(" dog ")
			h.visit(r, want)
			h.wantGone("yard")

			h.tell("add gate %s no-such-source", hostSeed)
			h.tell("remove gate")
			h.tell(`{"op":"seed","camera":"door","name":"猫","box":[100,10,150,60]}`)
			h.await(" 猫 ")

			h.visit(r, want)
			h.tell("remove door")
			h.wantGone("door")
			h.visit(r, want)
			h.end()
			output := h.Output()
			if faults := strings.Count(output, "\n") - strings.Count(h.linesOf("door")+h.linesOf("yard"), "\n"); faults != 4 ||
				!strings.Contains(output, `gate: no element "no-such-source"`) || !strings.Contains(output, ": remove gate") {
				t.Errorf("there are %d complaints, want two about the gate and two refusals", faults)
			}
		})
		t.Run(language+" says why it cannot start", func(t *testing.T) {
			if output, err := r.try(program, "device=abacus"); err == nil || !strings.Contains(output, "abacus") {
				t.Errorf("it ends with %v:\n%s", err, output)
			}
		})
	}

	t.Run("Go leaves the library alone when GStreamer first scans it", func(t *testing.T) {
		r.useNewRegistry(t)
		h := startHost(t, inGo, r.model)
		h.tell("add door %s %s", hostSeed, endless)
		h.await(" dog ")
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", h.cmd.Process.Pid))
		if err != nil || !strings.Contains(string(maps), "libgstreamer") || strings.Contains(string(maps), "libgstmasktrack") {
			t.Errorf("the host's memory map is (%v)\n%s", err, maps)
		}
		h.end()
	})
	t.Run("Go works when GStreamer scans in the host's own process", func(t *testing.T) {
		r.useNewRegistry(t)
		t.Setenv("GST_REGISTRY_FORK", "no")
		h := startHost(t, inGo, r.model)
		h.tell("add door %s %s", hostSeed, endless)
		h.await(" dog ")
		h.end()
		if !strings.Contains(h.Output(), goRefusal) {
			t.Error("the library was not refused")
		}
		r.run("gst-inspect-1.0", "masktrack") // the registry's cache still lets others find the plugin
	})
}

func TestPythonGetsMasksAsArrays(t *testing.T) {
	r := newRig(t)
	r.hostLines()
	var want strings.Builder
	for _, f := range readLines[mask.Frame](r, "masks.jsonl") {
		for _, o := range f.Objects {
			if m := o.Mask; m != nil {
				fmt.Fprintf(&want, "%d %s %d %.2f %.2f\n", f.Number, o.Name, m.Area, m.Centroid[0], m.Centroid[1])
			}
		}
	}
	python := []string{"-W", "error::DeprecationWarning", "hosts/arrays.py"}
	if got := r.run("/usr/bin/python3", append(python, r.video, hostSeed, r.model)...); got != want.String() {
		t.Errorf("it prints\n%s\nwant\n%s", got, &want)
	}
	for cause, args := range map[string][]string{"missing.mp4": {"missing.mp4", hostSeed, r.model}, "abacus": {r.video, hostSeed, "device=abacus"}} {
		if output, err := r.try("/usr/bin/python3", append(python, args...)...); err == nil || !strings.Contains(output, cause) || strings.Contains(output, "Traceback") {
			t.Errorf("it ends with %v:\n%s", err, output)
		}
	}
}

// useNewRegistry makes GStreamer scan the plugin afresh, and with it only the few others that a live host needs.
func (r rig) useNewRegistry(t *testing.T) {
	dir := t.TempDir()
	system := strings.TrimSpace(r.run("pkg-config", "--variable=pluginsdir", "gstreamer-1.0"))
	for _, name := range []string{"libgstcoreelements.so", "libgstvideotestsrc.so"} {
		if err := os.Symlink(filepath.Join(system, name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GST_PLUGIN_SYSTEM_PATH", dir)
	t.Setenv("GST_REGISTRY", filepath.Join(dir, "registry.bin"))
}

func TestAGoHostThatLoadsTheLibraryIsRefusedAndUnharmed(t *testing.T) {
	r := newRig(t)
	output := r.run(r.buildGo("./testdata/unregistered"))
	for _, want := range []string{goRefusal, "element.Register()", "recovered from: runtime error: invalid memory address"} {
		if !strings.Contains(output, want) {
			t.Errorf("the host does not print %q:\n%s", want, output)
		}
	}
}
