package schedule

// promptsPerUnit is how many prompts on a still take as long as one unit of cost.
const promptsPerUnit = 4

// SubmitTask adds a job whose one item is a Task that decodes so many prompts. With none, the task reads a picture, which
// is encoded first. Otherwise the job takes no row of the frame stores.
func (s *Scheduler[T]) SubmitTask(account *Account, lane int, data T, prompts int) *Job[T] {
	job := s.Submit(account, lane, data, 0, 0)
	job.count[Task], job.work = 1, int64(prompts*s.lanes[lane].Tokens/promptsPerUnit)
	if prompts > 0 {
		job.count[Encode] = 0
	}
	return job
}
