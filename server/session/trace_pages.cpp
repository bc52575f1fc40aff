#include "session/trace_pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "session/messages.hpp"
#include "solver/system.hpp"
#include "store/schema.hpp"
#include "store/view.hpp"

namespace isqs {
namespace {

constexpr int kUsualPage = 1000;
constexpr int kLargestPage = 10000;
/// Keeps a page well under the 4 MB that gRPC clients accept by default.
constexpr std::size_t kMaxValuesInPage = 200000;

Error bad_token() { return {Reason::kInvalidArgument, "the page_token is not one that this call gave"}; }

template <class Number>
bool parse(std::string_view text, Number& number) {
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size();
}

/// A place among the samples. Several may share a time, and rows are only ever added at the end.
struct SampleCursor {
  double time = -kInfinity;
  std::int64_t skip = 0;
};

Result<SampleCursor> first_sample(const v1::ListSamplesRequest& request) {
  SampleCursor cursor;
  if (request.has_start_time()) cursor.time = request.start_time();
  const std::string_view token = request.page_token();
  if (token.empty()) return cursor;
  const std::size_t slash = token.find('/');
  if (slash == std::string_view::npos || !parse(token.substr(0, slash), cursor.time) ||
      !parse(token.substr(slash + 1), cursor.skip) || !std::isfinite(cursor.time) || cursor.skip < 0) {
    return bad_token();
  }
  return cursor;
}

Result<std::vector<std::size_t>> columns_of(const std::vector<std::string>& stored,
                                            const v1::ListSamplesRequest& request) {
  std::vector<std::size_t> columns(request.variables().empty() ? stored.size() : 0);
  std::iota(columns.begin(), columns.end(), 0);
  for (const std::string& variable : request.variables()) {
    const auto found = std::ranges::find(stored, variable);
    if (found == stored.end()) {
      return Error{
          Reason::kUnknownName,
          quote(variable) + " was not sampled, or is not seen by this role; a session's `recording` can ask for it"};
    }
    columns.push_back(found - stored.begin());
  }
  return columns;
}

}  // namespace

Result<int> page_size(int asked, int usual, int most) {
  if (asked < 0) return Error{Reason::kInvalidArgument, "page_size must not be negative"};
  return asked == 0 ? usual : std::min(asked, most);
}

Result<v1::ListEventsResponse> list_events(const Store& store, const v1::ListEventsRequest& request) {
  const Result<int> size = page_size(request.page_size(), kUsualPage, kLargestPage);
  if (!size) return size.error();
  std::int64_t sequence = request.after_sequence();
  if (sequence < 0) return Error{Reason::kInvalidArgument, "after_sequence must not be negative"};
  if (!request.page_token().empty() && (!parse(request.page_token(), sequence) || sequence < 0)) return bad_token();

  auto view = StoredView::open(store, request.session_id(), request.role());
  if (!view) return view.error();
  v1::ListEventsResponse response;
  const auto add_event = [&](const Event& event) {
    if (response.events_size() == *size) {
      response.set_next_page_token(std::to_string(sequence));
      return false;
    }
    *response.add_events() = to_message(event, ++sequence);
    return true;
  };
  if (auto read = view->events(sequence, add_event); !read) return read.error();
  return response;
}

Result<v1::ListJournalResponse> list_journal(const Store& store, const v1::ListJournalRequest& request) {
  const Result<int> size = page_size(request.page_size(), kUsualPage, kLargestPage);
  if (!size) return size.error();
  std::size_t next = 0;
  if (!request.page_token().empty() && !parse(request.page_token(), next)) return bad_token();
  const auto view = StoredView::open(store, request.session_id(), request.role());
  if (!view) return view.error();
  const auto journal = view->journal();
  if (!journal) return journal.error();

  v1::ListJournalResponse response;
  for (; next < journal->size() && response.entries_size() < *size; ++next) {
    const JournalEntry& entry = (*journal)[next];
    v1::JournalEntry& added = *response.add_entries();
    added.set_time(entry.time);
    added.set_kind(std::string(kJournalKinds[static_cast<std::size_t>(entry.kind)]));
    added.set_runner(entry.runner);
    added.set_text(entry.text);
    added.set_action_id(entry.action);
  }
  if (next < journal->size()) response.set_next_page_token(std::to_string(next));
  return response;
}

Result<v1::ListSamplesResponse> list_samples(const Store& store, const v1::ListSamplesRequest& request) {
  const Result<int> size = page_size(request.page_size(), kUsualPage, kLargestPage);
  if (!size) return size.error();
  if (std::isnan(request.start_time()) || std::isnan(request.end_time())) {
    return Error{Reason::kInvalidArgument, "start_time and end_time must be numbers"};
  }
  const Result<SampleCursor> first = first_sample(request);
  if (!first) return first.error();
  const auto view = StoredView::open(store, request.session_id(), request.role());
  if (!view) return view.error();
  const auto columns = columns_of(view->variables(), request);
  if (!columns) return columns.error();

  v1::ListSamplesResponse response;
  for (const std::size_t column : *columns) response.add_variables(view->variables()[column]);
  const int rows = std::clamp(static_cast<int>(kMaxValuesInPage / (columns->size() + 1)), 1, *size);
  SampleCursor here = {first->time, 0};
  const auto add_row = [&](const ValueRow& row) {
    if (row.time != here.time) here = {row.time, 0};
    if (response.samples_size() == rows) {
      response.set_next_page_token(fmt::format("{}/{}", here.time, here.skip));
      return false;
    }
    if (++here.skip <= first->skip && row.time == first->time) return true;
    v1::Sample* sample = response.add_samples();
    sample->set_time(row.time);
    sample->set_before_events(row.before);
    for (const std::size_t column : *columns) {
      sample->add_values(column < row.values.size() ? row.values[column] : std::nan(""));
    }
    return true;
  };
  const double end = request.has_end_time() ? request.end_time() : kInfinity;
  if (auto read = view->values(first->time, end, add_row); !read) return read.error();
  return response;
}

}  // namespace isqs
