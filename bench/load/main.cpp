// bench_load PORT SESSIONS SPEED SECONDS
//
// Each session is a `tank` in real time with a connection of its own, a watcher of everything at 30 frames a second,
// and a new setpoint every simulated second. After a warm-up it prints `ready`, measures, and prints a line of JSON.

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <deque>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "isqs/v1/simulator.pb.h"
#include "link.hpp"

namespace isqs::bench {
namespace {

constexpr double kWarmUp = 3;
constexpr double kFrameRate = 30;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

/// The time is a frame's first field that is no varint, unless it is 0.
double time_in(std::string_view frame) {
  constexpr std::uint32_t kTimeTag = v1::Frame::kTimeFieldNumber << 3U | 1U;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(frame.data()), frame.size());
  std::uint64_t bits = 0;
  std::uint32_t tag = input.ReadTag();
  for (; tag != 0 && tag < kTimeTag; tag = input.ReadTag()) input.ReadVarint64(&bits);
  return tag == kTimeTag && input.ReadLittleEndian64(&bits) ? std::bit_cast<double>(bits) : 0;
}

struct Trainee {
  explicit Trainee(int port) : link(port) {
    v1::CreateSessionRequest making;
    making.set_scenario("tank");
    act.set_session_id(ask<v1::Session>("CreateSession", making).id());
    act.set_participant_id(ask<v1::Participant>("JoinSession", about<v1::JoinSessionRequest>()).id());
    act.mutable_operational()->mutable_set()->set_variable("controller.setpoint");
    auto watching = about<v1::WatchRequest>();
    watching.set_participant_id(act.participant_id());
    watching.set_frame_rate(kFrameRate);
    link.call("Watch", watching, [this](std::string_view frame) {
      count_frame();
      time = time_in(frame);
    });
  }

  /// An action's frame comes beside the regular ones, or as one of them. It must not make up for an earlier gap.
  void count_frame() {
    ++frames;
    const double present = now();
    if (present < next_beat) return;
    ++beats;
    next_beat = std::max(next_beat + 1 / kFrameRate, present);
  }

  template <class Request>
  Request about() const {
    Request request;
    request.set_session_id(act.session_id());
    return request;
  }

  template <class Reply>
  Reply ask(std::string_view method, const google::protobuf::MessageLite& request) {
    std::optional<Reply> reply;
    link.call(method, request,
              [&](std::string_view bytes) { reply.emplace().ParseFromArray(bytes.data(), bytes.size()); });
    while (!reply) link.receive();
    return *reply;
  }

  void start_clock(double speed) {
    auto setting = about<v1::SetClockRequest>();
    setting.mutable_clock()->set_mode(v1::Clock::REAL_TIME);
    setting.mutable_clock()->set_speed(speed);
    link.call("SetClock", setting, [](std::string_view) {});
  }

  Link link;
  v1::ActRequest act;
  std::int64_t frames = 0;
  std::int64_t beats = 0;
  double next_beat = 0;
  double time = 0;
};

class Load {
 public:
  Load(int port, int sessions, double speed) : speed_(speed) {
    for (int count = 0; count < sessions; ++count) {
      Link& link = trainees_.emplace_back(port).link;
      epoll_event readable{.events = EPOLLIN, .data = {.ptr = &link}};
      epoll_ctl(links_, EPOLL_CTL_ADD, link.socket(), &readable);
      receive();
    }
    start_ = now();
  }

  /// Sessions take turns, evenly. An action is timed from when it was due, so a late client hides no delay.
  void run_for(double seconds) {
    const auto due = [this] { return start_ + static_cast<double>(turns_) / (speed_ * trainees_.size()); };
    for (const double end = now() + seconds; now() < end;) {
      for (const double present = now(); due() <= present; ++turns_) take_turn(due());
      if (!receive()) std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }

  void measure(double seconds) {
    std::vector<double> times;
    times.reserve(trainees_.size());
    for (Trainee& trainee : trainees_) {
      trainee.frames = trainee.beats = 0;
      times.push_back(trainee.time);
    }
    delays_.clear();
    run_for(seconds);

    std::int64_t frames = 0;
    std::int64_t fewest = trainees_.front().beats;
    double lag = 0;
    for (std::size_t index = 0; const Trainee& trainee : trainees_) {
      frames += trainee.frames;
      fewest = std::min(fewest, trainee.beats);
      lag = std::max(lag, seconds - (trainee.time - times[index++]) / speed_);
    }
    for (const std::int64_t sent = turns_ - std::ssize(trainees_); answered_ < sent;) receive();
    std::ranges::sort(delays_);
    const auto share = [this](double part) {
      return delays_.at(static_cast<std::size_t>(part * (delays_.size() - 1)));
    };
    fmt::print(R"({{"frames": {}, "fewest_beats": {}, "lag": {}, "actions": {}, "median": {}, "p99": {}, "worst": {}}})"
               "\n",
               frames, fewest, lag, delays_.size(), share(0.5), share(0.99), share(1));
  }

 private:
  void take_turn(double due) {
    Trainee& trainee = trainees_[turns_ % trainees_.size()];
    if (turns_ < std::ssize(trainees_)) return trainee.start_clock(speed_);
    trainee.act.set_request_id(fmt::format("{}/{}", trainee.act.participant_id(), turns_));
    trainee.act.mutable_operational()->mutable_set()->mutable_value()->set_number(setpoints_(dice_));
    trainee.link.call("Act", trainee.act, [this, due](std::string_view) {
      ++answered_;
      delays_.push_back(now() - due);
    });
  }

  /// Whether there may be more at once.
  bool receive() const {
    std::array<epoll_event, 64> ready{};
    const int count = epoll_wait(links_, ready.data(), ready.size(), 0);
    for (int index = 0; index < count; ++index) static_cast<Link*>(ready[index].data.ptr)->receive();
    return count == std::ssize(ready);
  }

  const double speed_;
  const int links_ = epoll_create1(0);
  std::deque<Trainee> trainees_;
  double start_ = 0;
  std::int64_t turns_ = 0;
  std::int64_t answered_ = 0;
  std::vector<double> delays_;
  std::mt19937 dice_{1};
  std::uniform_real_distribution<double> setpoints_{0.8, 1.2};
};

}  // namespace
}  // namespace isqs::bench

int main(int argc, char** argv) {
  try {
    if (argc != 5) throw std::runtime_error("usage: bench_load PORT SESSIONS SPEED SECONDS");
    isqs::bench::Load load(std::stoi(argv[1]), std::stoi(argv[2]), std::stod(argv[3]));
    load.run_for(isqs::bench::kWarmUp);
    fmt::print("ready\n");
    std::fflush(stdout);
    load.measure(std::stod(argv[4]));
  } catch (const std::exception& fault) {
    fmt::print(stderr, "{}\n", fault.what());
    return 1;
  }
}
