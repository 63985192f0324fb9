package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf8"
)

// maxFields stops a long line of tiny fields from being read to its end. No command comes near it.
const maxFields = 64

// fields holds the members of a JSON object, still encoded.
type fields map[string]json.RawMessage

// readFields splits a line's JSON object. On error it still returns the fields before the fault.
func readFields(line []byte) (fields, error) {
	found := fields{}
	if !bytes.HasPrefix(line, []byte("{")) {
		return found, fmt.Errorf("malformed JSON: a command is one object on one line, but this line begins %.24q", line)
	}
	decoder := json.NewDecoder(bytes.NewReader(respellNonFinite(line)))
	if _, err := decoder.Token(); err != nil {
		return found, malformed(err)
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return found, malformed(err)
		}
		key, _ := token.(string)
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return found, fmt.Errorf("%w, at field %.40q", malformed(err), key)
		}
		switch {
		case !utf8.Valid(value):
			return found, fmt.Errorf("field %.40q is not UTF-8 text", key)
		case found[key] != nil:
			return found, fmt.Errorf("field %.40q is given twice", key)
		case len(found) == maxFields:
			return found, fmt.Errorf("the command has more than %d fields", maxFields)
		}
		found[key] = value
	}
	if _, err := decoder.Token(); err != nil {
		return found, malformed(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return found, errors.New("malformed JSON: text follows the command; put each on a line of its own")
	}
	return found, nil
}

// get returns a field's value, or nil when it is absent or null.
func (f fields) get(key string) json.RawMessage {
	if string(f[key]) == "null" {
		return nil
	}
	return f[key]
}

func malformed(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("malformed JSON: the line ends before the command does")
	}
	return fmt.Errorf("malformed JSON: %w", err)
}

// overflow is a number that is good JSON but too large for a float64.
const overflow = "1e999"

// respellNonFinite turns the bare NaN and Infinity that Python writes into an overflowing number.
// The rest of the line can then be read, and the refusal can name the field and carry the request.
func respellNonFinite(line []byte) []byte {
	var out []byte
	copied, inString := 0, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == 'N' || c == 'I'):
			for _, word := range []string{"NaN", "Infinity"} {
				if bytes.HasPrefix(line[i:], []byte(word)) {
					out = append(append(out, line[copied:i]...), overflow...)
					copied = i + len(word)
					i = copied - 1
					break
				}
			}
		}
	}
	if out == nil {
		return line
	}
	return append(out, line[copied:]...)
}

// show quotes a value for an error message, cut short if it is long.
func show(raw json.RawMessage) string {
	const most = 40
	switch {
	case string(bytes.TrimPrefix(raw, []byte("-"))) == overflow:
		return "NaN or infinite"
	case utf8.RuneCount(raw) > most:
		return fmt.Sprintf("%.*s…", most, raw)
	}
	return string(raw)
}

func asString(raw json.RawMessage) (text string, ok bool) {
	ok = bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil
	return text, ok
}

// asNumber reads a finite number.
func asNumber(raw json.RawMessage) (float64, bool) {
	n, err := strconv.ParseFloat(string(raw), 64)
	return n, err == nil
}

// asInteger reads a whole number, which may be spelled like 50.0 or 2e9.
func asInteger(raw json.RawMessage) (int64, bool) {
	if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		return n, true
	}
	n, ok := asNumber(raw)
	return int64(n), ok && n == math.Trunc(n) && math.Abs(n) < math.MaxInt64
}

// asList reads a list, but stops one item past most, so that a huge list costs nothing to refuse.
func asList(raw json.RawMessage, most int) (items []json.RawMessage, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return nil, false
	}
	for decoder.More() && len(items) <= most {
		var item json.RawMessage
		if decoder.Decode(&item) != nil {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

// appendJSON appends v to dst on one line, leaving <, > and & as they are.
func appendJSON(dst []byte, v any) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return dst, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}
