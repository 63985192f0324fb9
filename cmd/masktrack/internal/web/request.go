package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const maxBody = 64 << 10 // of a request that is neither a command nor an upload

// taking refuses any query parameter but those listed, as in "camera&results", so that a mistyped filter is not ignored.
func (serve route) taking(parameters string) route {
	known, hint := strings.Split(parameters, "&"), "this route takes none"
	if parameters != "" {
		hint = "this route takes " + strings.Join(known, ", ")
	}
	return func(w http.ResponseWriter, r *http.Request) error {
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return refuse(http.StatusBadRequest, "the query cannot be read: join its parameters with &, and write %% and ; as %%25 and %%3B")
		}
		for _, name := range slices.Sorted(maps.Keys(query)) {
			if name == "" || !slices.Contains(known, name) {
				return refuse(http.StatusBadRequest, "unknown parameter %s; %s", quoteName(name), hint)
			} else if len(query[name]) > 1 {
				return refuse(http.StatusBadRequest, "the parameter %q is given more than once", name)
			}
		}
		return serve(w, r)
	}
}

var plainName = regexp.MustCompile(`^[\pL\pN_. -]{0,40}`)

// quoteName stops at anything that no name has, since what follows may be a password.
func quoteName(name string) string {
	plain := plainName.FindString(name)
	if plain != name {
		plain += "…"
	}
	return `"` + plain + `"`
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, unreadable(&http.MaxBytesError{Limit: limit})
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		return nil, unreadable(err)
	}
	return body, nil
}

func unreadable(err error) error {
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", over.Limit)
	}
	return refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
}

// readJSON names the field that is wrong and shows an example, but quotes no value, which may be a password.
func readJSON(w http.ResponseWriter, r *http.Request, into any, example string) error {
	body, err := readBody(w, r, maxBody)
	if err != nil {
		return err
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return refuse(http.StatusBadRequest, "the body is not JSON; it should be like %s", example)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return refuse(http.StatusBadRequest, "%s; the body should be like %s", misfit(err), example)
	}
	return nil
}

// misfit says why valid JSON could not be decoded.
func misfit(err error) string {
	if name, ok := strings.CutPrefix(err.Error(), `json: unknown field "`); ok { // for which there is no type
		return "unknown field " + quoteName(strings.TrimSuffix(name, `"`))
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error() // a field's own
	}
	what := "it"
	if wrong.Field != "" {
		what = fmt.Sprintf("field %q", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:])
	}
	switch wrong.Type.Kind() {
	case reflect.String:
		return what + " must be a string"
	case reflect.Bool:
		return what + " must be true or false"
	case reflect.Slice, reflect.Array:
		return what + " must be a list"
	case reflect.Struct, reflect.Map:
		return what + " must be an object"
	case reflect.Float32, reflect.Float64:
		return what + " must be a number"
	}
	return what + " must be a whole number"
}
