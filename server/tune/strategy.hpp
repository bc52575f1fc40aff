#pragma once

#include <Eigen/Core>
#include <random>
#include <vector>

namespace isqs::tuning {

/// The evolution strategy with covariance matrix adaptation, CMA-ES (Hansen and Ostermeier).
///
/// It draws each generation from a normal distribution, which it moves towards the better half and stretches along
/// the steps that paid. It needs only their order, so an objective may have steps, and bad runs need no value.
class Strategy {
 public:
  /// No coordinate's spread falls below its `least_spread`.
  Strategy(Eigen::VectorXd mean, double spread, Eigen::VectorXd least_spread, int population);

  static int usual_population(int size);

  /// A generation, with a point in each column.
  Eigen::MatrixXd draw(std::mt19937_64& random);
  /// Takes the columns of the last generation, from the best to the worst.
  void learn(const std::vector<int>& ranking);
  /// Whether it has shrunk to a point, or has grown or flattened past all use.
  bool is_spent() const;

 private:
  void adapt_covariance(const Eigen::MatrixXd& parents, const Eigen::VectorXd& shift);
  void decompose();

  int population_;
  double size_;
  Eigen::VectorXd weights_;  ///< Of the better half.
  double parents_;           ///< How many equal weights would have the same effect.
  Eigen::VectorXd least_spread_;

  Eigen::VectorXd mean_;
  double spread_;
  Eigen::MatrixXd covariance_;
  Eigen::MatrixXd axes_;     ///< Its eigenvectors.
  Eigen::VectorXd lengths_;  ///< The roots of its eigenvalues.
  Eigen::VectorXd spread_path_;
  Eigen::VectorXd covariance_path_;
  Eigen::MatrixXd steps_;  ///< The last generation, from the mean and in units of the spread.
  int generations_ = 0;
  bool is_hurrying_ = false;  ///< The spread is far too small, and growing.
};

/// From 0 to just below 1. Unlike the standard distributions, it is the same with any library.
double uniform(std::mt19937_64& random);

}  // namespace isqs::tuning
