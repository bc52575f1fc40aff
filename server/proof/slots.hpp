#pragma once

// The numbers of the variables in forms. A slot holds one number of a state, and as a variable it stands for that
// number as the present step began. The slots of a world's cells have the cells' numbers.
namespace isqs::proof {

constexpr int kMostCells = 1 << 20;
constexpr int kTime = kMostCells;
constexpr int kElapsed = kMostCells + 1;  ///< No less than the time. What holds until later holds until earlier too.
constexpr int kStageClock = kMostCells + 2;

constexpr int kMostTasks = 32;
constexpr int kMostLocals = 256;
constexpr int kDeepestCall = 16;
constexpr int kSlotsOfTask = kMostLocals * (kDeepestCall + 1);

/// How long a task has left to wait.
constexpr int timer_slot(int task) { return kMostCells + (task + 1) * kSlotsOfTask; }
/// The slope of its ramp, or what its hold is to put back.
constexpr int drive_slot(int task) { return timer_slot(task) + 1; }
constexpr int first_local_slot(int task, int depth) { return timer_slot(task) + (depth + 1) * kMostLocals; }

/// From here on, variables are made within a step: its length, and its open choices.
constexpr int kFirstFresh = 1 << 22;

/// Stands for whatever a continuous slot holds as time passes. These are never in a polyhedron.
constexpr int live(int slot) { return -1 - slot; }
constexpr int slot_of_live(int variable) { return -1 - variable; }

}  // namespace isqs::proof
