package scheduled

import (
	"context"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/sleep"
)

// Hold keeps the events of restored data from running until a person releases or enables them. The cluster that the
// data came from may still be running them, and one of them may be what did the damage.
//
// The server must be read-only, and still have the binlogs of its replay. Nothing is logged: the other members are
// cloned from this data.
func Hold(ctx context.Context, client *mysql.Client, binlogIndex string) error {
	return setAside(ctx, client, binlogIndex, held)
}

// Carry is like Hold, for the data of a new standby. The enabled events run by themselves once it has been promoted.
func Carry(ctx context.Context, client *mysql.Client, binlogIndex string) error {
	return setAside(ctx, client, binlogIndex, enabled)
}

// setAside notes the enabled events in this state, and leaves none of them enabled on the server itself.
func setAside(ctx context.Context, client *mysql.Client, binlogIndex string, as state) error {
	events, err := client.Events.List(ctx)
	if err != nil || len(events) == 0 {
		return err
	}
	known := evidence{logged: readBinlog(binlogIndex)}
	if known.notes, err = client.Events.Notes(ctx); err != nil {
		return err
	}
	// A note is trusted only from after the second of the event's last change, and a dump has just created the events.
	if slices.ContainsFunc(events, func(event mysql.Event) bool { return event.JustAltered }) {
		if err := sleep.For(ctx, time.Second); err != nil {
			return err
		}
		return setAside(ctx, client, binlogIndex, as)
	}
	var verdicts []verdict
	for _, event := range events {
		// The data has no future beyond the point of the restore, so no other server can have run the event since.
		known.serverUUID = known.notes[event.EventName].Runner
		decided := known.judge(event)
		if decided == enabled {
			decided = as
		}
		verdicts = append(verdicts, verdict{event, decided})
	}
	return client.Events.WhileWritable(ctx, func() error {
		for _, event := range verdicts {
			status := event.state.status()
			if status == mysql.EventEnabled {
				status = mysql.EventReplicated
			}
			if event.Status == status {
				continue
			}
			setStatus := func() error { return client.Events.SetStatus(ctx, event.Event, status) }
			if err := client.Events.WhileThawed(ctx, event.Event, setStatus); err != nil {
				return err
			}
		}
		return client.Events.WriteNotesUnlogged(ctx, known.noteChanges(verdicts))
	})
}
