package hub

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func checkPasswordIsHidden(t *testing.T, middle string) {
	address := "https://user:SECRET" + middle + "SECRET@mirror.example/hub"
	t.Setenv("HF_ENDPOINT", address)
	e, err := endpointFromEnvironment()
	if err == nil && e.String() != "https://mirror.example" || strings.Contains(fmt.Sprint(err), "SECRET") {
		t.Fatalf("%s gives %v, %v", address, e.base, err)
	}
}

func TestAnyPasswordInAnEndpointIsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	for range 500 {
		middle := make([]byte, random.IntN(5))
		for i := range middle {
			middle[i] = "@:/?#%41 ["[random.IntN(10)]
		}
		checkPasswordIsHidden(t, string(middle))
	}
}

func FuzzEndpoint(f *testing.F) {
	f.Add("@a/b")
	f.Fuzz(func(t *testing.T, middle string) {
		checkPasswordIsHidden(t, strings.ReplaceAll(middle, "\x00", "")) // the environment cannot hold one
	})
}
