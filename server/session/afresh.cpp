#include "session/afresh.hpp"

#include "session/messages.hpp"

namespace isqs {

Result<v1::CreateSessionRequest> request_afresh(const Store& store, const v1::ForkSessionRequest& fork) {
  if (!fork.participant_id().empty())
    return Error{Reason::kInvalidArgument, "a fork afresh is the instructor's, and takes no participant_id"};
  const Result<StoredSession> stored = store.session(fork.session_id());
  if (!stored) return stored.error();
  const Result<ModelSources> sources = store.sources(fork.session_id());
  if (!sources) return sources.error();

  v1::CreateSessionRequest request;
  const auto copy = [](const SourceFile& file, v1::SourceFile& message) {
    message.set_name(file.name);
    message.set_content(file.text);
  };
  copy(sources->main, *request.mutable_source()->mutable_main());
  for (const ImportedSource& imported : sources->imports) {
    if (!imported.request.bundled) copy(imported.file, *request.mutable_source()->add_imports());
  }
  *request.mutable_settings() = fork.afresh().settings();
  request.set_seed(fork.afresh().seed());
  request.set_tolerance(stored->setup.tolerance);
  *request.mutable_clock() = fork.clock();
  const Sampling& sampling = stored->setup.sampling;
  request.mutable_recording()->set_interval(sampling.interval);
  request.mutable_recording()->set_everything(sampling.everything);
  append(request.mutable_recording()->mutable_variables(), sampling.variables);
  return request;
}

}  // namespace isqs
