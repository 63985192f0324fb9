package detect

import (
	"fmt"
	"slices"
	"strings"
)

// coco names COCO's classes by their ids. Eleven of those were never labelled.
var coco = strings.Split(",person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,,stop sign,"+
	"parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,,backpack,umbrella,,,handbag,tie,suitcase,"+
	"frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,,wine glass,"+
	"cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,potted plant,"+
	"bed,,dining table,,,toilet,,tv,laptop,mouse,remote,keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,,book,"+
	"clock,vase,scissors,teddy bear,hair drier,toothbrush", ",")

// otherNames are everyday words that mean just what a class does. "Man" and "van" are not among them: each is less.
var otherNames = map[string]string{
	"person":  "people,pedestrian,human,human being,everyone,everybody,anyone,anybody,someone,somebody",
	"bicycle": "bike", "car": "automobile", "motorcycle": "motorbike", "airplane": "aeroplane,plane", "truck": "lorry,lorries",
	"traffic light": "traffic signal", "fire hydrant": "hydrant", "cow": "cattle", "backpack": "rucksack", "tie": "necktie",
	"skis": "ski", "sports ball": "ball", "tennis racket": "tennis racquet", "knife": "knives", "donut": "doughnut", "couch": "sofa",
	"potted plant": "pot plant,pottedplant", "dining table": "table,diningtable", "tv": "television,tvmonitor",
	"mouse": "computer mouse,computer mice", "remote": "remote control", "cell phone": "phone,cellphone,mobile phone,smartphone",
	"refrigerator": "fridge", "hair drier": "hair dryer,hairdryer",
}

// groups are words for several classes.
var groups = map[string][]string{
	"vehicle": {"car", "truck", "bus", "motorcycle", "van"},
	"animal":  {"bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"},
}

// bare is a phrase in lower case, with single spaces and no article.
func bare(phrase string) string {
	words := strings.Fields(strings.ToLower(phrase))
	if len(words) > 1 && slices.Contains([]string{"a", "an", "the"}, words[0]) {
		words = words[1:]
	}
	return strings.Join(words, " ")
}

// usualName is the class that a word stands for.
func usualName(word string) string {
	word = strings.NewReplacer("_", " ", "-", " ").Replace(word)
	for class, others := range otherNames {
		if slices.Contains(strings.Split(others, ","), word) {
			return class
		}
	}
	return word
}

// classesOf lists which of a detector's classes a phrase means, in the singular or the plural.
func classesOf(phrase string, names []string) (classes []int) {
	text := bare(phrase)
	forms := []string{text, strings.TrimSuffix(text, "s")}
	for _, hiss := range []string{"s", "x", "ch", "sh"} { // or "cares" would be cars
		if strings.HasSuffix(text, hiss+"es") {
			forms = append(forms, strings.TrimSuffix(text, "es"))
		}
	}
	var meant []string
	for _, form := range forms {
		meant = append(append(meant, usualName(form)), groups[form]...)
	}
	for i, name := range names {
		if name != "" && slices.Contains(meant, usualName(bare(name))) {
			classes = append(classes, i)
		}
	}
	return classes
}

// A want is a phrase, and the classes that it means.
type want struct {
	phrase  string
	classes []int
}

// wantedOf refuses a phrase that a detector has no class for. No phrases are all its classes, under their own names.
func wantedOf(phrases, names []string, detector string) (wanted []want, err error) {
	for _, phrase := range phrases {
		w := want{phrase, classesOf(phrase, names)}
		if len(w.classes) == 0 {
			known := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
			return nil, fmt.Errorf("%s has no class %.60q: its %d classes begin with %.40q", detector, phrase, len(known), known[:min(len(known), 8)])
		}
		wanted = append(wanted, w)
	}
	for class, name := range names {
		if len(phrases) == 0 && name != "" {
			wanted = append(wanted, want{name, []int{class}})
		}
	}
	return wanted, nil
}
