// Package schedule runs the operator's cron entries: each cluster's version check and backup schedule. [Parse]
// validates a cron expression and its time zone, and a [Scheduler] calls a function whenever an entry is due.
package schedule

import (
	"strings"
	"time"
	_ "time/tzdata" // The operator's image has no time zone files.

	"github.com/pkg/errors"
	"github.com/robfig/cron/v3"
)

const (
	maxExpression = 256
	maxZone       = 64
	fieldsHint    = `minute, hour, day of month, month and day of week, such as "0 4 * * *"`
)

// Schedule is a series of times. The zero value is never due.
type Schedule struct {
	expression, zone string
	times            cron.Schedule
}

// Parse reads a five-field cron expression, a descriptor such as @daily, or @every. An empty time zone means UTC. An
// error starts with the name of the field at fault, "schedule: " or "timeZone: ".
func Parse(expression, timeZone string) (Schedule, error) {
	expression = strings.Join(strings.Fields(expression), " ")
	times, err := parseExpression(expression)
	if err != nil {
		return Schedule{}, errors.Wrap(err, "schedule")
	}
	location, err := loadZone(timeZone)
	if err != nil {
		return Schedule{}, errors.Wrap(err, "timeZone")
	}
	if calendar, isCalendar := times.(*cron.SpecSchedule); isCalendar {
		calendar.Location = location
	}
	return Schedule{expression, location.String(), times}, nil
}

// Next returns the first time that is later than after, in whole seconds, or the zero time if there is none.
func (s Schedule) Next(after time.Time) time.Time {
	if s.times == nil {
		return time.Time{}
	}
	return s.times.Next(after)
}

func (s Schedule) equal(other Schedule) bool {
	return s.expression == other.expression && s.zone == other.zone
}

func parseExpression(expression string) (cron.Schedule, error) {
	fields := strings.Fields(expression)
	switch {
	case len(expression) > maxExpression:
		return nil, errors.Errorf("it is longer than %d characters", maxExpression)
	case strings.Contains(strings.ToUpper(expression), "TZ="): // The cron library would obey it, or panic.
		return nil, errors.New("TZ= and CRON_TZ= are not allowed: set timeZone instead")
	case strings.HasPrefix(expression, "@every"):
		return parseInterval(expression)
	case strings.HasPrefix(expression, "@"):
		times, err := cron.ParseStandard(expression)
		if err != nil {
			return nil, errors.Errorf("%q is not @hourly, @daily, @midnight, @weekly, @monthly, @yearly, @annually or @every", expression)
		}
		return times, nil
	case len(fields) == 6:
		return nil, errors.Errorf("%q has six fields: leave out the seconds or the year, and give %s", expression, fieldsHint)
	case len(fields) != 5:
		return nil, errors.Errorf("%q does not have five fields: give %s", expression, fieldsHint)
	}
	return parseFields(expression)
}

// parseInterval reads "@every DURATION". It rejects less than a second, which the cron library would silently round
// up.
func parseInterval(expression string) (cron.Schedule, error) {
	interval, err := time.ParseDuration(strings.TrimPrefix(expression, "@every "))
	if err != nil || interval < time.Second {
		return nil, errors.Errorf(`%q needs a duration of at least 1s, in h, m and s, such as "@every 1h30m"`, expression)
	}
	return cron.Every(interval), nil
}

func parseFields(expression string) (cron.Schedule, error) {
	// The library reads a lone comma as no value at all, and then searches five years minute by minute.
	for field := range strings.FieldsSeq(expression) {
		if strings.Trim(field, ",") == "" {
			return nil, errors.Errorf("%q has a field with no value: give %s", expression, fieldsHint)
		}
	}
	times, err := cron.ParseStandard(expression)
	if err != nil {
		return nil, errors.Wrapf(err, "%q is not minute (0-59), hour (0-23), day of month (1-31), month (1-12) and day of week (0-6, from Sunday)", expression)
	}
	leapYear := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	if times.Next(leapYear).IsZero() {
		return nil, errors.Errorf("%q names a date that never comes: check the day against the month", expression)
	}
	return times, nil
}

// loadZone rejects the host's local zone, which would change with the node that the operator runs on.
func loadZone(name string) (*time.Location, error) {
	if len(name) <= maxZone && name != "Local" && name != "localtime" {
		if location, err := time.LoadLocation(name); err == nil {
			return location, nil
		}
	}
	return nil, errors.Errorf("%.64q is not in the time zone database: give a name such as UTC or Europe/Berlin", name)
}
