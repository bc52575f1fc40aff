#include "tune/strategy.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace isqs::tuning {
namespace {

constexpr double kSmallestSpread = 1e-6;
constexpr double kLargestSpread = 10;
constexpr double kFlattest = 1e-7;

double normal(std::mt19937_64& random) {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(random)));
  return radius * std::cos(2 * std::numbers::pi * uniform(random));
}

Eigen::VectorXd weights_of_parents(int population) {
  Eigen::VectorXd weights(population / 2);
  for (int rank = 0; rank < weights.size(); ++rank) weights[rank] = std::log((population + 1) / (2.0 * (rank + 1)));
  return weights / weights.sum();
}

}  // namespace

double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }

Strategy::Strategy(Eigen::VectorXd mean, double spread, Eigen::VectorXd least_spread, int population)
    : population_(population),
      size_(static_cast<double>(mean.size())),
      weights_(weights_of_parents(population)),
      parents_(1 / weights_.squaredNorm()),
      least_spread_(std::move(least_spread)),
      mean_(std::move(mean)),
      spread_(spread),
      covariance_(Eigen::MatrixXd::Identity(mean_.size(), mean_.size())),
      spread_path_(Eigen::VectorXd::Zero(mean_.size())),
      covariance_path_(spread_path_) {
  decompose();
}

int Strategy::usual_population(int size) { return std::max(8, 4 + static_cast<int>(3 * std::log(size))); }

Eigen::MatrixXd Strategy::draw(std::mt19937_64& random) {
  Eigen::MatrixXd round(mean_.size(), population_);
  for (double& element : round.reshaped()) element = normal(random);
  steps_ = axes_ * lengths_.asDiagonal() * round;
  return (spread_ * steps_).colwise() + mean_;
}

void Strategy::learn(const std::vector<int>& ranking) {
  Eigen::MatrixXd parents(mean_.size(), weights_.size());
  for (int rank = 0; rank < weights_.size(); ++rank) parents.col(rank) = steps_.col(ranking[rank]);
  const Eigen::VectorXd shift = parents * weights_;
  mean_ += spread_ * shift;
  ++generations_;

  // Shifts that go on in one direction call for a larger spread, and those that cancel for a smaller one.
  const double rate = (parents_ + 2) / (size_ + parents_ + 5);
  const double damping = 1 + rate + 2 * std::max(0.0, std::sqrt((parents_ - 1) / (size_ + 1)) - 1);
  const Eigen::VectorXd whitened = axes_ * (axes_.transpose() * shift).cwiseQuotient(lengths_);
  spread_path_ = (1 - rate) * spread_path_ + std::sqrt(rate * (2 - rate) * parents_) * whitened;
  const double by_chance = std::sqrt(size_) * (1 - 1 / (4 * size_) + 1 / (21 * size_ * size_));
  const double progress = spread_path_.norm() / by_chance;
  is_hurrying_ = progress / std::sqrt(1 - std::pow(1 - rate, 2 * generations_)) > 1.4 + 2 / (size_ + 1);

  adapt_covariance(parents, shift);
  spread_ *= std::exp(std::min(1.0, rate / damping * (progress - 1)));
  decompose();
}

void Strategy::adapt_covariance(const Eigen::MatrixXd& parents, const Eigen::VectorXd& shift) {
  const double rate = (4 + parents_ / size_) / (size_ + 4 + 2 * parents_ / size_);
  const double from_path = 2 / (std::pow(size_ + 1.3, 2) + parents_);
  const double from_parents =
      std::min(1 - from_path, 2 * (parents_ - 1.75 + 1 / parents_) / (std::pow(size_ + 2, 2) + parents_));
  covariance_path_ *= 1 - rate;
  if (!is_hurrying_) covariance_path_ += std::sqrt(rate * (2 - rate) * parents_) * shift;
  covariance_ *= 1 - from_path - from_parents + (is_hurrying_ ? from_path * rate * (2 - rate) : 0);
  covariance_ += from_path * covariance_path_ * covariance_path_.transpose();
  covariance_ += from_parents * parents * weights_.asDiagonal() * parents.transpose();
}

void Strategy::decompose() {
  covariance_.diagonal() = covariance_.diagonal().cwiseMax((least_spread_ / spread_).cwiseAbs2());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance_);
  axes_ = solver.eigenvectors();
  lengths_ = solver.eigenvalues().cwiseMax(0).cwiseSqrt();
}

bool Strategy::is_spent() const {
  const double widest = spread_ * lengths_.maxCoeff();
  return !(widest > kSmallestSpread && widest < kLargestSpread && spread_ * lengths_.minCoeff() > kFlattest * widest);
}

}  // namespace isqs::tuning
