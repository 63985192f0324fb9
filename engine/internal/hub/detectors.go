package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The detectors' names.
const (
	DETR   = "detr-resnet-50" // knows COCO's classes
	OWLViT = "owlvit-base"    // takes any phrase
)

// detectors holds the models that find things. They are apart from the catalog, since none can track.
var detectors = map[string]release{
	DETR: {
		repository: "facebook/detr-resnet-50",
		revision:   "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
		files:      []file{{weightsFile, 166_587_896, "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"}},
	},
	OWLViT: {
		repository: "google/owlvit-base-patch32",
		revision:   "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
		files: []file{
			{"vocab.json", 1_059_962, "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349"},
			{"merges.txt", 524_619, "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a"},
			{weightsFile, 612_983_940, "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b"},
		},
	},
}

// Detectors lists the published detectors in alphabetical order.
func Detectors() []string { return slices.Sorted(maps.Keys(detectors)) }

// ResolveDetector is [Resolve] for one of [Detectors].
func ResolveDetector(ctx context.Context, name string, o Options) (Model, error) {
	r, published := detectors[name]
	if !published {
		return Model{}, fmt.Errorf("no detector is called %.40q: choose from %s", name, strings.Join(Detectors(), ", "))
	}
	return inCache(ctx, name, r, o, func(problem error) bool { return errors.Is(problem, errMissing) })
}
