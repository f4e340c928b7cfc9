package config

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

func (d *decoder) fillScalar(n *node, v reflect.Value, path string) {
	if n.kind != textNode {
		d.fail(n.line, path, "expected a single value, not %s (%s)", n.kind, quoteHint)
		return
	}
	text := n.text
	if d.variables != nil {
		var err error
		if text, err = d.variables.expand(text, path); err != nil {
			d.fail(n.line, path, "%v", err)
			return
		}
		if v.Type() == reflect.TypeFor[Secret]() {
			d.variables.hide(text, Secret(text).String())
		}
	}
	if err := setScalar(v, text); err != nil {
		d.fail(n.line, path, "%v", err)
	}
}

// setScalar's errors never quote the text, which may be a misplaced secret.
func setScalar(v reflect.Value, text string) error {
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ReplaceAll(word, " ", ""))
		if err != nil {
			return errors.New("expected a length of time with its unit, such as 30s, 5m or 2h")
		}
		v.SetInt(int64(duration))
	case v.Kind() == reflect.Bool:
		return setBool(v, word)
	default:
		return setNumber(v, strings.ReplaceAll(word, "_", ""))
	}
	return nil
}

func setBool(v reflect.Value, word string) error {
	switch word {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		return errors.New("expected true or false")
	}
	return nil
}

func setNumber(v reflect.Value, word string) error {
	if v.CanFloat() {
		number, err := strconv.ParseFloat(word, v.Type().Bits())
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("expected a number, such as 0.5")
		}
		v.SetFloat(number)
		return nil
	}
	number, err := strconv.ParseInt(word, 10, v.Type().Bits())
	switch {
	case errors.Is(err, strconv.ErrRange):
		return errors.New("this number is out of range")
	case err != nil:
		return errors.New("expected a whole number, in digits alone")
	}
	v.SetInt(number)
	return nil
}
