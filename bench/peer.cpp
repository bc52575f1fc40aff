// The hydraulic plants reduced by hand to an ODE (node pressures, then line flows), with an analytic sparse Jacobian.
//
// usage: peer ladder|grid SIZE METHOD
//   ida        integrates with SUNDIALS IDA and KLU, at a relative tolerance of 1e-6
//   reference  integrates with an explicit method, at 1e-10
//   klu        analyses and factors I - 0.01 J, and takes the median of many rounds
// It prints the CPU seconds that this took. Then, for every 0.1 s of an integration, it prints the pressure at the last
// node, the flow from the source, and the pressure a tenth of the way along.

#include <arkode/arkode_erkstep.h>
#include <ida/ida.h>
#include <klu.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr double kCompliance = 1e-9;
constexpr double kInertance = 1e5;
constexpr double kLaminar = 1e6;
constexpr double kTurbulent = 1e8;
constexpr double kAmbient = 1e5;
constexpr double kUsualFlow = 1e-3;

using Rows = std::vector<std::array<double, 3>>;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "peer: %s\n", otherwise);
  std::exit(1);
}

struct Plant {
  Plant(bool grid, int size) : nodes(grid ? size * size : size), tap(2e-5 / nodes / kCompliance) {
    for (int node = 0; node < nodes; ++node) {
      if ((node + 1) % size != 0) lines.push_back({node, node + 1});
      if (node + size < nodes) lines.push_back({node, node + size});
    }
    states = nodes + static_cast<int>(lines.size());
    lay_out_jacobian();
  }

  void lay_out_jacobian() {
    std::vector<std::vector<std::pair<int, double>>> columns(states);
    for (int flow = nodes; flow < states; ++flow) {
      for (const auto& [node, sign] : {std::pair{lines[flow - nodes].from, 1.0}, {lines[flow - nodes].to, -1.0}}) {
        if (node < 0) continue;
        columns[node].emplace_back(flow, sign / kInertance);
        columns[flow].emplace_back(node, -sign / kCompliance);
      }
    }
    for (int column = 0; column < states; ++column) {
      columns[column].emplace_back(column, 0);
      std::ranges::sort(columns[column]);
      for (const auto& [row, value] : columns[column]) {
        if (row == column) diagonal.push_back(static_cast<int>(rows.size()));
        rows.push_back(row);
        constants.push_back(value);
      }
      starts.push_back(static_cast<int>(rows.size()));
    }
  }

  void rates(double time, const double* __restrict y, double* __restrict out) const {
    const double* q = y + nodes;
    double* q_rates = out + nodes;
    const int count = states - nodes;
    for (int i = 0; i < nodes; ++i) {
      const double drop = y[i] - kAmbient;
      out[i] = -tap * drop / std::sqrt(std::sqrt(drop * drop + 1e4));
    }
    for (int i = 0; i < count; ++i) {
      q_rates[i] = -q[i] * (kLaminar / kInertance + kTurbulent / kInertance * std::sqrt(q[i] * q[i] + 1e-10));
    }
    q_rates[0] += (4e5 + 5e4 * std::sin(0.5 * time) - y[0]) * (1 / kInertance);
    out[0] += q[0] * (1 / kCompliance);
    for (int i = 1; i < count; ++i) {
      const auto [from, to] = lines[i];
      q_rates[i] += (y[from] - y[to]) * (1 / kInertance);
      out[from] -= q[i] * (1 / kCompliance);
      out[to] += q[i] * (1 / kCompliance);
    }
  }

  /// shift I + scale J
  void jacobian(const double* y, double shift, double scale, double* out) const {
    for (std::size_t i = 0; i < constants.size(); ++i) out[i] = scale * constants[i];
    for (int i = 0; i < nodes; ++i) {
      const double drop = y[i] - kAmbient;
      const double square = drop * drop + 1e4;
      out[diagonal[i]] = shift - scale * tap * (1 - 0.5 * drop * drop / square) / std::sqrt(std::sqrt(square));
    }
    for (int i = nodes; i < states; ++i) {
      const double size = std::sqrt(y[i] * y[i] + 1e-10);
      out[diagonal[i]] = shift - scale * (kLaminar + kTurbulent * (size + y[i] * y[i] / size)) / kInertance;
    }
  }

  struct Line {
    int from = 0;
    int to = 0;
  };

  int nodes;
  double tap;
  int states = 0;
  std::vector<Line> lines{{-1, 0}};  ///< The first comes from the source.
  std::vector<int> starts{0};
  std::vector<int> rows;
  std::vector<int> diagonal;
  std::vector<double> constants;  ///< The Jacobian's entries off the diagonal, which never change.
};

int give_rates(double time, N_Vector y, N_Vector rates, void* plant) {
  static_cast<Plant*>(plant)->rates(time, N_VGetArrayPointer(y), N_VGetArrayPointer(rates));
  return 0;
}

int give_residuals(double time, N_Vector y, N_Vector rates, N_Vector residuals, void* plant) {
  give_rates(time, y, residuals, plant);
  N_VLinearSum(1, rates, -1, residuals, residuals);
  return 0;
}

int give_jacobian(double, double shift, N_Vector y, N_Vector, N_Vector, SUNMatrix matrix, void* data, N_Vector,
                  N_Vector, N_Vector) {
  const Plant& plant = *static_cast<Plant*>(data);
  std::ranges::copy(plant.starts, SUNSparseMatrix_IndexPointers(matrix));
  std::ranges::copy(plant.rows, SUNSparseMatrix_IndexValues(matrix));
  plant.jacobian(N_VGetArrayPointer(y), shift, -1, SUNSparseMatrix_Data(matrix));
  return 0;
}

template <class Function, class... Arrays>
void map(N_Vector out, Function function, const Arrays*... arrays) {
  double* const result = NV_DATA_S(out);
  const int size = NV_LENGTH_S(out);
#pragma GCC ivdep
  for (int i = 0; i < size; ++i) result[i] = function(arrays[i]...);
}

/// Debian builds SUNDIALS without optimisation, which makes IDA four times slower. Nearly all of that is in these.
void use_own_vector_operations(N_Vector vector) {
  N_Vector_Ops operations = vector->ops;
  operations->nvlinearsum = [](double a, N_Vector x, double b, N_Vector y, N_Vector out) {
    map(out, [=](double first, double second) { return a * first + b * second; }, NV_DATA_S(x), NV_DATA_S(y));
  };
  operations->nvscale = [](double a, N_Vector x, N_Vector out) {
    map(out, [=](double v) { return a * v; }, NV_DATA_S(x));
  };
  operations->nvconst = [](double a, N_Vector out) { map(out, [=] { return a; }); };
  operations->nvabs = [](N_Vector x, N_Vector out) { map(out, [](double v) { return std::fabs(v); }, NV_DATA_S(x)); };
  operations->nvinv = [](N_Vector x, N_Vector out) { map(out, [](double v) { return 1 / v; }, NV_DATA_S(x)); };
  operations->nvwrmsnorm = [](N_Vector x, N_Vector weights) {
    const auto square = [](double v, double weight) { return v * weight * v * weight; };
    const double* values = NV_DATA_S(x);
    const double sum =
        std::inner_product(values, values + NV_LENGTH_S(x), NV_DATA_S(weights), 0.0, std::plus(), square);
    return std::sqrt(sum / NV_LENGTH_S(x));
  };
}

/// One integration from rest. What SUNDIALS allocates is left to the end of the process.
class Run {
 public:
  Run(Plant& plant, double tolerance) : plant_(plant), tolerance_(tolerance) {
    SUNContext_Create(nullptr, &context_);
    y_ = N_VNew_Serial(plant.states, context_);
    use_own_vector_operations(y_);
    floors_ = N_VClone(y_);
    for (int i = 0; i < plant.states; ++i) {
      NV_Ith_S(y_, i) = i < plant.nodes ? kAmbient : 0;
      NV_Ith_S(floors_, i) = tolerance * (i < plant.nodes ? kAmbient : kUsualFlow);
    }
  }

  Rows implicitly() {
    N_Vector rates = N_VClone(y_);
    give_rates(0, y_, rates, &plant_);
    SUNMatrix matrix = SUNSparseMatrix(plant_.states, plant_.states, std::ssize(plant_.rows), CSC_MAT, context_);
    SUNLinearSolver klu = SUNLinSol_KLU(y_, matrix, context_);
    // AMD, which is quicker on the grid than the default.
    SUNLinSol_KLUSetOrdering(klu, 0);
    void* ida = IDACreate(context_);
    IDAInit(ida, give_residuals, 0, y_, rates);
    IDASetUserData(ida, &plant_);
    IDASVtolerances(ida, tolerance_, floors_);
    IDASetMaxNumSteps(ida, -1);
    IDASetLinearSolver(ida, klu, matrix);
    IDASetJacFn(ida, give_jacobian);
    return sample([&](double time, double* reached) { return IDASolve(ida, time, reached, y_, rates, IDA_NORMAL); });
  }

  Rows explicitly() {
    void* erk = ERKStepCreate(give_rates, 0, y_, context_);
    ERKStepSetTableNum(erk, ARKODE_DORMAND_PRINCE_7_4_5);
    ERKStepSetInterpolantDegree(erk, 3);
    ERKStepSetUserData(erk, &plant_);
    ERKStepSVtolerances(erk, tolerance_, floors_);
    ERKStepSetMaxNumSteps(erk, -1);
    return sample([&](double time, double* reached) { return ERKStepEvolve(erk, time, y_, reached, ARK_NORMAL); });
  }

 private:
  template <class Advance>
  Rows sample(Advance advance) {
    const double* y = N_VGetArrayPointer(y_);
    Rows rows;
    for (int tenths = 0; tenths <= 600; ++tenths) {
      double reached = 0;
      require(tenths == 0 || advance(tenths / 10.0, &reached) >= 0, "the integrator failed");
      rows.push_back({y[plant_.nodes - 1], y[plant_.nodes], y[std::max(1, plant_.nodes / 10) - 1]});
    }
    return rows;
  }

  Plant& plant_;
  double tolerance_;
  SUNContext context_ = nullptr;
  N_Vector y_ = nullptr;
  N_Vector floors_ = nullptr;
};

double time_klu(Plant& plant) {
  std::vector<double> y(plant.states, kUsualFlow);
  std::fill_n(y.begin(), plant.nodes, 3 * kAmbient);
  std::vector<double> values(plant.rows.size());
  plant.jacobian(y.data(), 1, -0.01, values.data());
  klu_common common;
  klu_defaults(&common);
  std::vector<double> rounds(101);
  for (double& seconds : rounds) {
    const double began = cpu_seconds();
    klu_symbolic* symbolic = klu_analyze(plant.states, plant.starts.data(), plant.rows.data(), &common);
    klu_numeric* numeric = klu_factor(plant.starts.data(), plant.rows.data(), values.data(), symbolic, &common);
    seconds = cpu_seconds() - began;
    require(numeric != nullptr, "KLU failed");
    klu_free_numeric(&numeric, &common);
    klu_free_symbolic(&symbolic, &common);
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const char* const usage = "usage: peer ladder|grid SIZE ida|reference|klu";
  require(argc == 4, usage);
  const std::string kind = argv[1];
  const int size = std::atoi(argv[2]);
  const std::string method = argv[3];
  require((kind == "ladder" || kind == "grid") && size > 0, usage);
  require(method == "ida" || method == "reference" || method == "klu", usage);

  const double began = cpu_seconds();
  Plant plant(kind == "grid", size);
  Rows rows;
  if (method == "ida") rows = Run(plant, 1e-6).implicitly();
  if (method == "reference") rows = Run(plant, 1e-10).explicitly();
  std::printf("%.6f\n", method == "klu" ? time_klu(plant) : cpu_seconds() - began);
  for (const auto& [last, feed, probe] : rows) std::printf("%.15g %.15g %.15g\n", last, feed, probe);
}
