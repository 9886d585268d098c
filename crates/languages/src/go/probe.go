// Package provisoprobe calls drivers with arguments that arrive at run time.
//
// It is built as part of the module under test, so it keeps to what every
// version of the language has.
package provisoprobe

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

const (
	deadline      = 2 * time.Second
	instantLayout = "2006-01-02T15:04:05.999999999"
	// marker sets replies apart from whatever the code under test prints.
	marker = "\n\x1e"
)

var (
	drivers   = map[string]reflect.Value{}
	replies   = os.Stdout
	timeType  = reflect.TypeOf(time.Time{})
	errorType = reflect.TypeOf((*error)(nil)).Elem()
)

type reply struct {
	Kind  string `json:"kind"`
	Text  string `json:"text,omitempty"`
	Stack string `json:"stack,omitempty"`
}

// Register makes a driver available under a name.
func Register(name string, driver interface{}) {
	drivers[name] = reflect.ValueOf(driver)
}

// Serve reads lists of arguments from standard input, and replies to each with
// what the driver named on the command line did.
func Serve() {
	var calls [][]interface{}
	if err := json.NewDecoder(os.Stdin).Decode(&calls); err != nil {
		panic(err)
	}
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout = null
	}
	log.SetOutput(io.Discard)
	debug.SetMaxStack(64 << 20)

	driver := drivers[os.Args[1]]
	watchdog := time.AfterFunc(deadline, func() {
		send(reply{Kind: "timed_out"})
		os.Exit(0)
	})
	send(reply{Kind: "ready"})
	for _, arguments := range calls {
		watchdog.Reset(deadline)
		send(call(driver, arguments))
	}
	os.Exit(0)
}

func send(r reply) {
	line, _ := json.Marshal(r)
	replies.WriteString(marker + string(line) + "\n")
}

func call(driver reflect.Value, given []interface{}) (r reply) {
	defer func() {
		if r.Kind == "" {
			r = reply{Kind: "panicked", Text: fmt.Sprint("panic: ", recover()), Stack: stack()}
		}
	}()
	arguments := make([]reflect.Value, len(given))
	for i, argument := range given {
		arguments[i] = reflect.New(driver.Type().In(i)).Elem()
		if err := fill(argument, arguments[i]); err != nil {
			return reply{Kind: "panicked", Text: err.Error()}
		}
	}
	results := driver.Call(arguments)
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType {
		if !results[last].IsNil() {
			return reply{Kind: "refused", Text: fmt.Sprint(results[last].Interface())}
		}
		results = results[:last]
	}
	if len(results) == 0 {
		return reply{Kind: "returned"}
	}
	return reply{Kind: "returned", Text: format(results[0])}
}

// fill reads a text into a single value, and a list into a slice or a struct.
func fill(argument interface{}, into reflect.Value) error {
	parts, isList := argument.([]interface{})
	if !isList {
		if parse(argument.(string), into) != nil {
			return fmt.Errorf("%s does not fit %s", argument, into.Type().Name())
		}
		return nil
	}
	part := into.Field
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(parts), len(parts)))
		part = into.Index
	}
	for i := range parts {
		if err := fill(parts[i], part(i)); err != nil {
			return err
		}
	}
	return nil
}

func parse(text string, into reflect.Value) error {
	switch {
	case into.Kind() == reflect.Bool:
		into.SetBool(text == "true")
		return nil
	case into.Kind() == reflect.String:
		into.SetString(text)
		return nil
	case into.CanInt():
		number, err := strconv.ParseInt(text, 10, into.Type().Bits())
		into.SetInt(number)
		return err
	case into.CanUint():
		number, err := strconv.ParseUint(text, 10, into.Type().Bits())
		into.SetUint(number)
		return err
	case into.CanFloat():
		number, err := strconv.ParseFloat(text, into.Type().Bits())
		into.SetFloat(number)
		return err
	default:
		instant, err := time.Parse(instantLayout, text)
		into.Set(reflect.ValueOf(instant).Convert(into.Type()))
		return err
	}
}

func format(value reflect.Value) string {
	switch {
	case value.Kind() == reflect.Bool:
		return strconv.FormatBool(value.Bool())
	case value.Kind() == reflect.String:
		return value.String()
	case value.CanInt():
		return strconv.FormatInt(value.Int(), 10)
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10)
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits())
	default:
		return value.Convert(timeType).Interface().(time.Time).UTC().Format(instantLayout)
	}
}

// stack lists the callers as file:line, one to a line.
func stack() string {
	callers := make([]uintptr, 1024)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	var places strings.Builder
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&places, "%s:%d\n", frame.File, frame.Line)
	}
	return places.String()
}
