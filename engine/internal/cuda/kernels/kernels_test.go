package kernels

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestThePTXIsOfTheSourceThatIsTested(t *testing.T) {
	if header, _, _ := strings.Cut(PTX, "\n"); !strings.Contains(header, fmt.Sprintf("%x", sha256.Sum256([]byte(Source)))) {
		t.Error("scale.cu has changed: run compile.py")
	}
	// The driver may fuse a product and a sum unless each says how it is rounded.
	if found := regexp.MustCompile(`\b(fma|mad|div\.(approx|full))\S*\.f32|\b(mul|add|sub)\.f32|\.f64`).FindString(PTX); found != "" {
		t.Errorf("%s does not round as the host's scaler does", found)
	}
}
