package schedule

// Len returns how many entries the library holds.
func (s *Scheduler) Len() int { return len(s.cron.Entries()) }
