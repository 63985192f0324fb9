package hub

import (
	"maps"
	"slices"
)

// The files that make a model, in the cache or in a user's folder.
const (
	configFile  = "config.json"
	weightsFile = "model.safetensors"
)

// A release is one pinned revision of a repository on the hub.
type release struct {
	repository string
	revision   string
	files      []file
}

// A file is one file of a release, as it was published.
type file struct {
	name   string
	size   int64
	sha256 string
}

// catalog holds the models that can be asked for by name.
var catalog = map[string]release{
	"sam2.1-tiny": {
		repository: "facebook/sam2.1-hiera-tiny",
		revision:   "de431c4043854a71d8101e17995dfe596bf101a5",
		files: []file{
			{configFile, 5695, "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce"},
			{weightsFile, 155_908_064, "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
		},
	},
}

// Names lists the published models in alphabetical order.
func Names() []string {
	return slices.Sorted(maps.Keys(catalog))
}
