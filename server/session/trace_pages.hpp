#pragma once

#include "isqs/v1/simulator.pb.h"
#include "store/store.hpp"

namespace isqs {

inline constexpr int kUsualSessionPage = 100;
inline constexpr int kLargestSessionPage = 1000;

/// The page size that a client asked for, within its bounds.
Result<int> page_size(int asked, int usual, int most);

Result<v1::ListEventsResponse> list_events(const Store& store, const v1::ListEventsRequest& request);
Result<v1::ListJournalResponse> list_journal(const Store& store, const v1::ListJournalRequest& request);
Result<v1::ListSamplesResponse> list_samples(const Store& store, const v1::ListSamplesRequest& request);

}  // namespace isqs
