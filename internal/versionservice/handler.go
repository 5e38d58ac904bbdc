package versionservice

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// codeNotFound is gRPC's NOT_FOUND.
const codeNotFound = 5

// Handler serves a catalogue file. It picks up changes to the file, and goes on serving the last valid content while
// the file is invalid.
func Handler(cataloguePath string) (http.Handler, error) {
	file := &catalogueFile{path: cataloguePath}
	if err := file.load(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		file.current() // Log a bad edit at the next probe, and not only at the next version check.
		_, _ = fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET "+apiPath+"{product}", func(w http.ResponseWriter, r *http.Request) {
		send(w, http.StatusOK, reply{file.current().releasesOf(r.PathValue("product"))})
	})
	mux.HandleFunc("GET "+apiPath+"{product}/{release}", func(w http.ResponseWriter, r *http.Request) {
		product, wanted := r.PathValue("product"), r.PathValue("release")
		found := slices.DeleteFunc(file.current().releasesOf(product), func(r release) bool { return r.Operator != wanted })
		if len(found) == 0 {
			notFound(w, fmt.Sprintf("the catalogue has no release %.40q of %.40q", wanted, product))
			return
		}
		send(w, http.StatusOK, reply{found})
	})
	mux.HandleFunc("GET "+apiPath, func(w http.ResponseWriter, _ *http.Request) {
		notFound(w, "only "+apiPath+"{product} and "+apiPath+"{product}/{release} are served")
	})
	return mux, nil
}

func notFound(w http.ResponseWriter, message string) {
	send(w, http.StatusNotFound, errorReply{Code: codeNotFound, Message: message, Details: []struct{}{}})
}

func send[Body reply | errorReply](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // This fails only if the client has gone.
}
