package agent

import (
	"context"
	"log/slog"
	"time"
)

const surveyPace = 10 * time.Second

// keepSurveying runs until mysqld ends. After a failure the last answer stands, so that the report does not flicker.
func (in *instance) keepSurveying() {
	for failing := false; ; {
		ctx, cancel := context.WithTimeout(in.ctx, surveyPace)
		survey, err := in.client.UpgradePrecheck(ctx)
		cancel()
		if err == nil {
			in.survey.Store(&survey)
		} else if !failing && in.ctx.Err() == nil {
			slog.Warn("surveying the data failed", "error", err.Error())
		}
		failing = err != nil
		select {
		case <-in.ctx.Done():
			return
		case <-time.After(surveyPace):
		}
	}
}
