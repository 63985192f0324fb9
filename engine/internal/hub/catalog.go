package hub

import (
	"maps"
	"slices"
)

// The files that make a model, in the cache or in a user's folder.
const (
	configFile  = "config.json"
	weightsFile = "model.safetensors"
	indexFile   = weightsFile + ".index.json" // in its place, when the weights are cut into shards
)

// EdgeTAM is the name of the one published model that is not a SAM 2.1.
const EdgeTAM = "edgetam"

// A release is one pinned revision of a repository on the hub.
type release struct {
	repository string
	revision   string
	files      []file
}

// A file is one file of a release, as it was published.
type file struct {
	name   string
	size   int64 // 0 if it is not known
	sha256 string
}

// catalog holds the models that can be asked for by name.
var catalog = map[string]release{
	// Not Meta's account, which has only a pickle, but the conversion that transformers' documentation names. The hashes
	// are those that other projects publish for this revision: see docs/models.md.
	EdgeTAM: {
		repository: "yonigozlan/EdgeTAM-hf",
		revision:   "c266ce53b3fc00f0f495b583f6a116c4e57f53bb",
		files: []file{
			{configFile, 0, "0827d003132f67efc496928f4fe5dd4125fcac518950c4eabe1d1f85e245c82a"},
			{weightsFile, 55_912_824, "8858f8e4757b0b96dab8763f296ecffd845efbbbf698f64163cfa20a63d5fff4"},
		},
	},
	"sam2.1-tiny": {
		repository: "facebook/sam2.1-hiera-tiny",
		revision:   "de431c4043854a71d8101e17995dfe596bf101a5",
		files: []file{
			{configFile, 5695, "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce"},
			{weightsFile, 155_908_064, "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
		},
	},
	"sam2.1-small": {
		repository: "facebook/sam2.1-hiera-small",
		revision:   "ee5bba1d82bb8749febdf90f45e84b687142ba03",
		files: []file{
			{configFile, 5698, "97ff9f65b76d107acda4247885f0a5555d0048850ae3c5f97183df289aaecde9"},
			{weightsFile, 184_305_280, "0a4067b11ce1e23d5229203f11c718a823060d15a4b23fa2372a7d4b77cbbc60"},
		},
	},
	"sam2.1-base-plus": {
		repository: "facebook/sam2.1-hiera-base-plus",
		revision:   "b7320756a13354e7530a63935656d35b2f91a290",
		files: []file{
			{configFile, 5705, "8e24a93b6a40d4dad86eaec383ce7b4044f37ec6360136460f5ff2ce55f87390"},
			{weightsFile, 323_476_296, "2012733a0de5d03efd1bba550a2847c4551be9ef2e0d497c83074df66189f780"},
		},
	},
	"sam2.1-large": {
		repository: "facebook/sam2.1-hiera-large",
		revision:   "665f8e2ad61cf5f53d65644ff27c8ee525124610",
		files: []file{
			{configFile, 5705, "00446988cf4d617118d2d347eabe2c46aebed744628facdd540508be30b69ec3"},
			{weightsFile, 897_897_416, "dc407dce21301fd94abb395c5099b4f2c455fdc8a8f261ac3d0ea6d4cd197230"},
		},
	},
}

// Names lists the published models in alphabetical order.
func Names() []string {
	return slices.Sorted(maps.Keys(catalog))
}
