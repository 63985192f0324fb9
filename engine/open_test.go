package engine

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/sam2"
)

func expectRefusal(t *testing.T, c Config, want ...string) {
	t.Helper()
	e, err := Open(t.Context(), c)
	if err == nil {
		e.Close()
		t.Fatalf("%+v was accepted", c)
	}
	for _, text := range want {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error %q does not say %q", err, text)
		}
	}
}

func TestOpenRefusesBadSettings(t *testing.T) {
	model := enginetest.Miniature(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for want, c := range map[string]Config{
		`device "gpu" is unknown`:                  {Model: model, Device: "gpu"},
		`device "cuda:-1" is unknown`:              {Model: model, Device: "cuda:-1"},
		"device=cuda:999 cannot be used":           {Model: model, Device: "cuda:999"},
		`device "openvino:TPU" is unknown`:         {Model: model, Device: "openvino:TPU"},
		"precision fp16 needs device=cuda":         {Model: model, Precision: "fp16", Device: "openvino:GPU"},
		"search=near is not possible with EdgeTAM": {Model: "edgetam", Search: "near"},
		"input-size 384 is not allowed with EdgeTAM: use a multiple of 256 from 256 to 2048": {Model: "edgetam", InputSize: 384},
		`precision "int4" is unknown`:             {Model: model, Precision: "int4"},
		"precision int8 needs device=cpu":         {Model: model, Precision: "int8", Device: "cuda"},
		`without has ["wheels"]`:                  {Model: model, Without: []string{"wheels"}},
		"precision fp16 needs a GPU":              {Model: model, Precision: "fp16", Device: "cpu"},
		"threads is -1":                           {Model: model, Threads: -1},
		"input-size 500 is not allowed":           {InputSize: 500},
		"input-size 4096 is not allowed":          {InputSize: 4096},
		"max-objects is -1":                       {Model: model, MaxObjects: -1},
		"MiB are free: lower max-objects to":      {Model: model, MaxObjects: 1 << 24, InputSize: 1024},
		"masktrack pull":                          {NoDownload: true},
		filepath.Join(model, "no such subfolder"): {Model: filepath.Join(model, "no such subfolder")},
	} {
		expectRefusal(t, c, want)
	}
}

func TestOpenNamesWhatIsWrongWithAModel(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(with), 1) }
	}
	for _, c := range []struct {
		file   string
		damage func([]byte) []byte
		want   string
	}{
		{sam2.WeightsFile, func(b []byte) []byte { return b[:len(b)/2] }, "damaged or cut short"},
		{sam2.WeightsFile, func([]byte) []byte { return nil }, "damaged or cut short"},
		{sam2.WeightsFile, func([]byte) []byte { return []byte("version https://git-lfs.github.com/spec/v1\n") }, "damaged or cut short"},
		{sam2.WeightsFile, replace("no_object_pointer", "no_object_painter"), "tensor no_object_pointer is missing"},
		{sam2.WeightsFile, func(b []byte) []byte {
			return binary.LittleEndian.AppendUint32(b[:len(b)-4], math.Float32bits(float32(math.NaN())))
		}, "it holds NaN"},
		{sam2.ConfigFile, func(b []byte) []byte { return b[:40] }, "unexpected end of JSON"},
		{sam2.ConfigFile, replace("sam2_video", "sam3_video"), `model_type is "sam3_video"`},
		{sam2.ConfigFile, replace("sam2_video", "sam2"), "a model for still pictures"},
		{sam2.ConfigFile, replace("sam2_video", "edgetam_video"), "architecture must be repvit_m1"},
		{sam2.ConfigFile, replace(`"mlp_dim": 32`, `"mlp_dim": 48`), "has shape [32 32], but config.json calls for [48 32]"},
		{sam2.ConfigFile, replace("[8, 4, 6, 3]", "[8, 4]"), "the trunk must have 4 stages"},
		{sam2.ConfigFile, replace(`"relu"`, `"silu"`), "activations must be"},
	} {
		dir := enginetest.Miniature(t)
		path := filepath.Join(dir, c.file)
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, c.damage(data), 0o644))
		expectRefusal(t, Config{Model: dir}, dir, c.want, "Copy the folder again")
	}
}

func TestAConfigFromAWindowsEditorIsOrdinary(t *testing.T) {
	dir := enginetest.Miniature(t)
	path := filepath.Join(dir, sam2.ConfigFile)
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...), 0o644))
	start(t, Config{Model: dir}, nil)
}

func TestAutoSaysWhatItChoseAndWhy(t *testing.T) {
	e, err := Open(t.Context(), Config{Model: enginetest.Miniature(t)})
	must(t, err)
	defer e.Close()
	ready := e.Ready()
	if ready.InputSize != 64 || ready.Reason == "" {
		t.Errorf("got %+v", ready)
	}
	if ready.Device == "cpu" { // then the reason is what device=cuda is refused with
		expectRefusal(t, Config{Model: enginetest.Miniature(t), Device: "cuda"}, ready.Reason, "set device=cpu")
	}
}

func TestLiveWindowsAreSmallOnACPUUnlessASizeIsChosen(t *testing.T) {
	dir := enginetest.Miniature(t)
	path := filepath.Join(dir, sam2.ConfigFile)
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(text, []byte(`"image_size": 64`), []byte(`"image_size": 640`), 1), 0o644))
	for want, c := range map[int]Config{
		320: {Live: true},
		352: {},
		384: {Live: true, Search: near, InputSize: 384},
		640: {Live: true, Search: whole},
	} {
		c.Model, c.Device, c.Threads, c.MaxObjects = dir, cpu, 1, 1
		e, err := Open(t.Context(), c)
		must(t, err)
		if got := e.Ready().InputSize; got != want {
			t.Errorf("%+v has input size %d, want %d", c, got, want)
		}
		track(t, e.NewCamera("a"), frame(t, 0, 0, seedBox("a", anyBox)))
		e.Close()
	}
}

func TestEveryAllowedKindOfSizeRuns(t *testing.T) {
	for _, size := range []int{64, 96, 160, 192, 544} { // with and without padded windows and a short last block
		c := start(t, Config{InputSize: size}, nil).NewCamera("a")
		track(t, c, frame(t, 0, 0, seedBox("a", anyBox)))
		expectStory(t, track(t, c, frame(t, 0, 1)), "[1:a]")
	}
}

func TestProgressOffATerminalIsALineForEveryTenth(t *testing.T) {
	var out strings.Builder
	progress := TerminalProgress(&out)
	for done := range int64(1001) {
		progress("weights", done*2000, 2_000_000)
	}
	if lines := strings.Split(out.String(), "\n"); len(lines) != 12 || lines[5] != "masktrack: downloading weights (2.0 MB):  50%" {
		t.Errorf("got %q", lines)
	}
}
