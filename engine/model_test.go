package engine

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"masktrack/engine/enginetest"
	"masktrack/engine/internal/sam2"
)

func TestEdgeTAMSearchesTheWholePicture(t *testing.T) {
	model := enginetest.MiniatureEdgeTAM(t)
	e := start(t, Config{Model: model}, nil)
	if ready := e.Ready(); ready.Search != whole || ready.InputSize != 64 {
		t.Errorf("got %+v", ready)
	}
	c := e.NewCamera("a")
	track(t, c, frame(t, 0, 0, seedBox("a", anyBox)))
	expectStory(t, track(t, c, frame(t, 0, 1)), "[1:a]")

	expectRefusal(t, Config{Model: model, Search: near}, "search=near is not possible with EdgeTAM")
	expectRefusal(t, Config{Model: model, InputSize: 96}, "input-size 96 is not allowed with EdgeTAM: use a multiple of 64")
}

// resave writes a folder's weights again as save_pretrained would, in a type and in so many shards. It first cuts them
// to numbers that every type holds exactly.
func resave(t *testing.T, dir string, kind safetensors.DType, shards int) string {
	path := filepath.Join(dir, sam2.WeightsFile)
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.Remove(path))
	file, err := safetensors.Deserialize(data)
	must(t, err)
	files, index := map[string]map[string]safetensors.TensorView{}, map[string]string{}
	for i, tensor := range file.Tensors() {
		var out []byte
		for in := tensor.TensorView.Data(); len(in) > 0; in = in[4:] {
			x := float32(math.Round(float64(math.Float32frombits(binary.LittleEndian.Uint32(in)))*32) / 32)
			switch kind {
			case safetensors.F16:
				out = binary.LittleEndian.AppendUint16(out, float16.Fromfloat32(x).Bits())
			case safetensors.BF16:
				out = binary.LittleEndian.AppendUint16(out, uint16(math.Float32bits(x)>>16))
			default:
				out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
			}
		}
		name := sam2.WeightsFile
		if shards > 1 {
			name = fmt.Sprintf("model-%05d-of-%05d.safetensors", i%shards+1, shards)
		}
		if files[name] == nil {
			files[name] = map[string]safetensors.TensorView{}
		}
		index[tensor.Name] = name
		files[name][tensor.Name], err = safetensors.NewTensorView(kind, tensor.TensorView.Shape(), out)
		must(t, err)
	}
	for name, tensors := range files {
		data, err := safetensors.Serialize(tensors, map[string]string{"format": "pt"})
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	if shards > 1 {
		text, err := json.Marshal(map[string]any{"metadata": map[string]int{"total_size": len(data)}, "weight_map": index})
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, sam2.IndexFile), text, 0o644))
	}
	return dir
}

func TestHalfPrecisionAndShardsGiveTheSameMasks(t *testing.T) {
	play := func(kind safetensors.DType, shards int) Result {
		c := start(t, Config{Model: resave(t, enginetest.Miniature(t), kind, shards), Threads: 1}, nil).NewCamera("a")
		track(t, c, frame(t, 0, 0, seedBox("a", anyBox)))
		return track(t, c, frame(t, 0, 1))
	}
	want := play(safetensors.F32, 1).Frame.Objects
	if len(want) != 1 || want[0].Mask == nil {
		t.Fatalf("there is nothing to compare: %+v", want)
	}
	for kind, shards := range map[safetensors.DType]int{safetensors.F32: 3, safetensors.F16: 1, safetensors.BF16: 2} {
		if got := play(kind, shards).Frame.Objects; !reflect.DeepEqual(got, want) {
			t.Errorf("%v in %d shards: got %+v, want %+v", kind, shards, got, want)
		}
	}
}

func TestOpenNamesWhatIsWrongWithShards(t *testing.T) {
	const shard = "model-00002-of-00002.safetensors"
	dir := resave(t, enginetest.Miniature(t), safetensors.F32, 2)
	must(t, os.Truncate(filepath.Join(dir, shard), 100))
	expectRefusal(t, Config{Model: dir}, shard+" is damaged or cut short")
	must(t, os.Remove(filepath.Join(dir, shard)))
	expectRefusal(t, Config{Model: dir}, shard+": no such file")
	for index, want := range map[string]string{
		`{"weight_map":{"a":"../b"}}`: `names "../b", which is not in its folder`,
		`{}`:                          "is missing",
		`{"weight_map":`:              sam2.IndexFile + ": unexpected end",
	} {
		must(t, os.WriteFile(filepath.Join(dir, sam2.IndexFile), []byte(index), 0o644))
		expectRefusal(t, Config{Model: dir}, want)
	}
}
