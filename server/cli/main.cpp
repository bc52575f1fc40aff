#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <exception>

#include "cli/ask.hpp"
#include "cli/backup.hpp"
#include "cli/check.hpp"
#include "cli/debrief.hpp"
#include "cli/describe.hpp"
#include "cli/draw.hpp"
#include "cli/exit_status.hpp"
#include "cli/export.hpp"
#include "cli/heap.hpp"
#include "cli/import.hpp"
#include "cli/local_shell.hpp"
#include "cli/manual.hpp"
#include "cli/mcp.hpp"
#include "cli/remote_shell.hpp"
#include "cli/replay.hpp"
#include "cli/run.hpp"
#include "cli/sessions.hpp"
#include "cli/settings.hpp"
#include "cli/shell.hpp"
#include "cli/token.hpp"
#include "cli/tune.hpp"
#include "cli/verify.hpp"
#include "cognition/trimmed.hpp"
#include "formats/bundle.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

constexpr const char* kModelHelp = "An .isq or EPANET .inp file, or a bundled scenario's name";
constexpr const char* kDelayHelp = "How late a late step is, and how long to watch afterwards (10 min)";
constexpr const char* kUsualServer = "127.0.0.1:50051";

/// Has `target` filled with seconds, from `90`, `1.5min` or `"2 h"`.
template <class Time>
void add_time(CLI::App& command, const std::string& names, Time& target, const std::string& help) {
  const auto read = [&target, names](const std::string& text) {
    const auto seconds = parse_duration(text);
    if (!seconds) throw CLI::ValidationError(names, seconds.error().message);
    target = *seconds;
  };
  command.add_option_function<std::string>(names, read, help)->type_name("TIME");
}

/// One value for each use of the option, taken as it is: CLI11 would read `[1, 2]` as a list of its own.
void add_repeating(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                   const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const CLI::results_t& texts) {
    for (const std::string& text : texts) take(text);
    return true;
  };
  command.add_option(name, take_all, help)->type_name(type)->take_all();
}

void add_setting(const std::string& text, WorldOptions& world) {
  // An index in quotes may hold the sign too.
  bool quoted = false;
  for (std::size_t at = 1; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (quoted || text[at] != '=') continue;
    world.settings.emplace_back(trimmed(std::string_view(text).substr(0, at)), text.substr(at + 1));
    return;
  }
  throw CLI::ValidationError("--set " + text, "write it as NAME=VALUE, such as --set valve.opening=0.5");
}

void add_role(CLI::App& command, std::string& role, const std::string& help) {
  const auto named = [](const std::string& name) { return name.empty() ? "it needs the name of a role" : ""; };
  command.add_option("--as", role, help + " (instructor)")->type_name("ROLE")->check(named);
}

void add_body(CLI::App& command, std::string& body) {
  command.add_option("--body", body, "Which of the role's bodies is the actor (the first)")->type_name("PART");
}

void add_world_options(CLI::App& command, WorldOptions& world) {
  add_repeating(command, "--set", "NAME=VALUE", "A parameter, input, fault or start value; repeats",
                [&world](const std::string& text) { add_setting(text, world); });
  add_role(command, world.role, "The role to act, see and ask in");
  add_body(command, world.body);
  command.add_option("--tolerance", world.tolerance, "The relative tolerance (1e-6)")->type_name("R");
  const auto read_seed = [&world](const std::string& text) {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), world.seed);
    if (problem != std::errc() || end != text.data() + text.size()) {
      throw CLI::ValidationError("--seed " + text, "it must be a whole number from 0 to 2^64 - 1");
    }
  };
  command.add_option_function<std::string>("--seed", read_seed, "The seed of random choices (0)")->type_name("N");
}

void add_playback_options(CLI::App& command, PlaybackOptions& playback) {
  command.add_option("MODEL", playback.world.model, kModelHelp)->required()->type_name("");
  command.add_option("--script", playback.script, "Statements to run in place of the scenario's script")
      ->type_name("FILE");
  add_world_options(command, playback.world);
}

void add_properties(CLI::App& command, PlaybackOptions& playback) {
  add_repeating(command, "--property", "NAME", "A property, or a formula, in place of all the scenario's; repeats",
                [&playback](const std::string& text) { playback.properties.push_back(text); });
}

void add_procedure_options(CLI::App& command, ProcedureOptions& procedure) {
  add_repeating(command, "--faults", "A,B.C=V", "The faults to try, by name or part, or `none` (all)",
                [&procedure](const std::string& list) {
                  for (std::string& fault : CLI::detail::split(list, ',')) procedure.faults.push_back(std::move(fault));
                });
  add_time(command, "--delay", procedure.delay, kDelayHelp);
}

void add_database(CLI::App& command, std::string& database) {
  command.add_option("--db", database, fmt::format("The database of sessions ({})", kDefaultDatabase))
      ->type_name("FILE")
      ->envname("ISQS_DB");
}

void add_flag_for(CLI::App& command, const Setting& setting, Flags& flags) {
  const auto take = [&flags, name = setting.name](const std::string& text) { flags[name].push_back(text); };
  const std::string flag = "--" + setting.name;
  if (setting.kind == Setting::Kind::kSwitch) {
    command.add_flag_function(flag, [take](std::int64_t count) { take(count > 0 ? "true" : "false"); }, setting.help);
  } else if (setting.kind == Setting::Kind::kList) {
    add_repeating(command, flag, setting.placeholder, setting.help, take);
  } else {
    command.add_option_function<std::string>(flag, take, setting.help)->type_name(setting.placeholder);
  }
}

void add_session(CLI::App& command, std::string& session) {
  command.add_option("SESSION", session, "An id, the start of one, or `last`")->required()->type_name("");
}

void add_remote(CLI::App& command, Remote& remote, const std::string& help) {
  command.add_option("--server", remote.address, help)->type_name("ADDRESS");
  auto* token = command.add_option("--token", remote.token, "The server's token, or a join token (ISQS_TOKEN)");
  token->type_name("TOKEN");
  command.add_option("--token-file", remote.token_file, "A file that holds it (ISQS_TOKEN_FILE)")
      ->type_name("FILE")
      ->excludes(token);
  command.add_flag("--tls", remote.tls, "Use TLS, and trust the system's authorities (ISQS_TLS)");
  command.add_option("--tls-ca", remote.ca_file, "Use TLS, and trust those in this PEM file (ISQS_TLS_CA)")
      ->type_name("FILE");
}

std::string footer() {
  std::string scenarios;
  for (const BundledFile& file : bundled_scenarios()) scenarios += fmt::format(" {}", file.name);
  return fmt::format(
      "Bundled scenarios:{}\n\n"
      "Try:\n"
      "  isqs shell pipeline\n"
      "  isqs run tank --until 10min --every 30 --vars tank.level\n"
      "  isqs COMMAND --help",
      scenarios);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "isqs " ISQS_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    define_serve();
    define_token();
    define_shell();
    define_run();
    define_check();
    define_ask();
    define_verify();
    define_tune();
    define_draw();
    define_manual();
    define_agents();
    define_import();
    define_stored();
    define_debrief();
    app_.footer(footer());
  }

  int execute(int count, const char* const* arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& problem) {
      if (problem.get_exit_code() == 0) return app_.exit(problem);
      const auto given = app_.get_subcommands();
      return refuse({.message = fmt::format("{}\nSee `isqs {}--help`.", problem.what(),
                                            given.empty() ? "" : given.front()->get_name() + " ")});
    }
    return chosen_ ? chosen_() : refuse({.message = app_.help()});
  }

 private:
  CLI::App& define(const std::string& name, const std::string& help, const std::function<int()>& command) {
    return *app_.add_subcommand(name, help)->callback([this, command] { chosen_ = command; });
  }

  void define_serve() {
    CLI::App& command =
        define("serve", "Serve sessions over gRPC, and the viewer over HTTP", [this] { return serve(serve_); });
    for (const Setting& setting : serve_settings()) add_flag_for(command, setting, serve_);
    command.footer(
        "Each can also be set in the environment, as ISQS_HTTP_PORT=8080, or in the --config file, as\n"
        "http-port = 8080. A flag comes first, and the file last.");
  }

  void define_token() {
    CLI::App& group = *app_.add_subcommand("token", "Make, list and revoke a server's join tokens");
    group.require_subcommand(1);
    const auto add = [&](const char* name, const char* help, int (*run)(const Remote&, const TokenOptions&)) {
      CLI::App* command = group.add_subcommand(name, help)->callback([this, run] {
        if (remote_.address.empty()) remote_.address = kUsualServer;
        chosen_ = [this, run] { return run(remote_, token_); };
      });
      command->add_option("SESSION", token_.session, "The session's id")->required()->type_name("");
      add_remote(*command, remote_, fmt::format("The server ({})", kUsualServer));
      return command;
    };
    CLI::App& create = *add("create", "Print a new token for one role in a running session", create_token);
    create.add_option("--as", token_.role, "The role")->required()->type_name("ROLE");
    create.add_option("--body", token_.body, "The one body that its holders may have (any)")->type_name("PART");
    create.add_option("--label", token_.label, "Whom or what it is for")->type_name("TEXT");
    add_time(create, "--lifetime", token_.lifetime, "How long it works, such as 8h (while the session is kept)");
    create.add_flag("--keeps-time", token_.keeps_time, "Let its holders set the clock and make time pass");
    create.add_option("--link", token_.viewer, "Print a link into the viewer at this address")->type_name("URL");
    create.add_flag("--json", token_.json, "Write JSON, with the token's id");
    add("list", "List a session's tokens", list_tokens)->add_flag("--json", token_.json, "Write JSON Lines");
    add("revoke", "Withdraw a token, and send its holders away", revoke_token)
        ->add_option("ID", token_.id, "The token's id, as `list` gives it")
        ->required()
        ->type_name("");
  }

  void define_shell() {
    add_choice_of_world(define("shell", "Act on a world and question it, by hand", [this] { return in_world(shell); }));
  }

  void define_agents() {
    CLI::App& describe = define("describe", "List what a role can do, see and ask", [this] {
      return in_world([this](ShellBackend& world) { return print_description(world, json_); });
    });
    describe.add_option("MODEL", world_.model, kModelHelp)->required()->type_name("");
    add_world_options(describe, world_);
    describe.add_flag("--json", json_, "Write JSON, with the tools that `isqs mcp` offers");

    add_choice_of_world(define("mcp", "Offer a role to a language model, as Model Context Protocol tools", [this] {
      if (world_.model.empty() && !is_remote()) return refuse({.message = "mcp needs a MODEL, or --session ID"});
      return in_world([](ShellBackend& world) { return serve_mcp(world, ISQS_VERSION); });
    }));
  }

  void add_choice_of_world(CLI::App& command) {
    auto* model = command.add_option("MODEL", world_.model, kModelHelp)->type_name("");
    add_remote(command, remote_, "Make the world a session on this server");
    auto* session = command.add_option("--session", session_, "Join a session on the server")->type_name("ID");
    add_world_options(command, world_);
    session->excludes(model)->excludes("--set")->excludes("--tolerance")->excludes("--seed");
  }

  void define_run() {
    CLI::App& command = define("run", "Simulate as fast as possible, and write CSV", [this] {
      reserve_heap();
      return run(run_);
    });
    add_playback_options(command, run_.playback);
    add_time(command, "--until", run_.playback.until, "The end, such as 90 or 1.5min (when the script ends)");
    add_time(command, "--every", run_.every, "The time between rows (only the first and the last)");
    add_repeating(command, "--vars", "A,B.C", "The columns: names or expressions (inputs, sensors and states)",
                  [this](const std::string& list) { run_.vars.push_back(list); });
    add_repeating(command, "--fail-on", "hazard", "Exit with 1 if a hazard starts", [this](const std::string& what) {
      if (what != "hazard") throw CLI::ValidationError("--fail-on " + what, "the only choice is hazard");
      run_.fail_on_hazard = true;
    });
    add_properties(command, run_.playback);
    command.add_option("--events", run_.events, "Write every event, as JSON Lines")->type_name("FILE");
    command.add_option("--stats", run_.stats, "Write counts and timings, as JSON")->type_name("FILE");
  }

  void define_check() {
    CLI::App& command = define("check", "Find the mistakes in models", [this] { return check(check_); });
    command.add_option("MODEL", check_.models, kModelHelp)->required()->type_name("");
    command.add_option("--script", check_.script, "Statements to check against the model")->type_name("FILE");
    add_role(command, check_.world.role, "The role that the statements must keep to");
    add_body(command, check_.world.body);
    add_repeating(command, "--set", "NAME=VALUE", "A parameter, input, fault or start value; repeats",
                  [this](const std::string& text) { add_setting(text, check_.world); });
  }

  void define_ask() {
    CLI::App& command = define("ask", "Run to a time, and answer a question", [this] {
      ask_.question = fmt::to_string(fmt::join(question_, " "));
      return ask(ask_);
    });
    add_playback_options(command, ask_.playback);
    command
        .add_option("QUESTION", question_,
                    "state, why, why not, what if, next, how to, diagnose or equations, with its subject")
        ->required()
        ->type_name("");
    add_time(command, "--at,--until", ask_.playback.until, "The time to ask at (when the script ends)");
    command.add_flag("--json", ask_.json, "Answer in JSON");
  }

  void define_verify() {
    CLI::App& command = define("verify", "Prove properties, or search for a run that violates them",
                               [this] { return verify_model(verify_); });
    add_playback_options(command, verify_.playback);
    add_time(command, "--until", verify_.playback.until, "The end (none for a proof; for a search, the script's)");
    add_properties(command, verify_.playback);
    add_repeating(command, "--vary", "NAME=LO..HI", "A parameter, input, fault or start value to range over; repeats",
                  [this](const std::string& text) { verify_.varied.push_back(text); });
    command.add_option("--timing", verify_.timing, "Let each wait of the script be this much shorter or longer")
        ->type_name("SHARE");
    add_repeating(command, "--faults", "all|A,B.C", "Faults, or parts with faults, that may come about at any time",
                  [this](const std::string& list) { verify_.faults.push_back(list); });
    command.add_option("--most-faults", verify_.most_faults, "How many of them one run may have (1)")->type_name("N");
    command.add_option("--runs", verify_.runs, "How many runs a search may make (1000, or fewer long ones)")
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
    command.add_flag("--search-only", verify_.search_only, "Try no proof");
    add_time(command, "--time-limit", verify_.time_limit, "Stop after this much real time, and tell what was found");
    command.add_option("--counterexamples", verify_.counterexamples, "Write each as a script with its settings")
        ->type_name("FOLDER");
    command.add_flag("--json", verify_.json, "Answer in JSON");
    CLI::Option* procedure = command.add_option_function<std::string>(
        "--procedure", [this](const std::string& name) { verify_.procedure = name; },
        "Find the critical steps of an action, or of `script`, under each fault unless --faults says which");
    procedure->type_name("ACTION");
    for (const char* other : {"--property", "--vary", "--timing", "--most-faults", "--runs", "--search-only"})
      procedure->excludes(other);
    add_time(command, "--delay", verify_.delay, kDelayHelp);
    command.get_option("--delay")->needs(procedure);
  }

  void define_tune() {
    CLI::App& command =
        define("tune", "Find the values that make an objective best", [this] { return tune_model(tune_); });
    add_playback_options(command, tune_.playback);
    auto* most = command.add_option("--maximise,--maximize", tune_.maximised, "The objective, to be made large");
    auto* least = command.add_option("--minimise,--minimize", tune_.minimised, "The objective, to be made small");
    most->type_name("EXPRESSION")->excludes(least->type_name("EXPRESSION"));
    command.add_flag("--mean", tune_.averaged, "Take its mean over the run, and not its value at the end");
    add_repeating(command, "--vary", "NAME=LO..HI", "A value to tune, or a part whose parameters have ranges; repeats",
                  [this](const std::string& text) { tune_.varied.push_back(text); });
    command.add_flag("--refine", tune_.refine, "Search near the present values, and not all over the ranges");
    add_time(command, "--until", tune_.playback.until, "The end of each run (when the script ends)");
    add_properties(command, tune_.playback);
    command.add_option("--runs", tune_.runs, "How many runs to make (500)")->type_name("N");
    command.add_option("--population", tune_.population, "How many to make side by side (8 or more)")->type_name("N");
    add_time(command, "--time-limit", tune_.time_limit, "Stop after this much real time, and tell what was found");
    command.add_option("-o,--output", tune_.output, "Write the best run as a script with its settings")
        ->type_name("FILE");
    command.add_flag("--json", tune_.json, "Answer in JSON");
  }

  void define_draw() {
    CLI::App& command = define("draw", "Write a scenario's schematic as SVG", [this] { return draw(draw_); });
    add_playback_options(command, draw_);
    add_time(command, "--at,--until", draw_.until, "The time to draw (0, or when a --script ends)");
  }

  void define_manual() {
    CLI::App& command =
        define("manual", "Write the maintenance manual of an action", [this] { return write_manual(manual_); });
    add_playback_options(command, manual_.playback);
    command
        .add_option("ACTION", manual_.procedure.name,
                    "An action, a call such as \"close(inlet)\", or `script` (script)")
        ->type_name("");
    add_procedure_options(command, manual_.procedure);
    add_time(command, "--until", manual_.playback.until, "When each run ends (a delay after the last step)");
    add_repeating(command, "-o,--output", "FILE", "A .md or .html file to write; repeats (standard output)",
                  [this](const std::string& file) { manual_.files.push_back(file); });
    command.add_option("--format", manual_.format, "markdown or html (by the file's name, or else markdown)")
        ->type_name("FORMAT")
        ->check(CLI::IsMember({"markdown", "md", "html"}).description(""));
    command.add_flag_callback("--html", [this] { manual_.format = "html"; }, "The same as --format html");
  }

  void define_import() {
    CLI::App& command = define("import", "Print an EPANET network as .isq", [this] { return import_model(file_); });
    command.add_option("FILE", file_, "An .inp file")->required()->type_name("");
  }

  void define_stored() {
    CLI::App& list = define("sessions", "List stored sessions", [this] { return list_sessions(database_, json_); });
    add_database(list, database_);
    list.add_flag("--json", json_, "Write JSON Lines");

    CLI::App& write = define("export", "Write a stored session as CSV or JSON Lines", [this] {
      export_.database = database_;
      return export_session(export_);
    });
    add_session(write, export_.session);
    write.add_option("WHAT", export_.what, "values, events or journal (values)")
        ->type_name("")
        ->check(CLI::IsMember({"values", "events", "journal"}).description(""));
    add_database(write, database_);
    write.add_option("--format", export_.format, "csv or jsonl (csv)")
        ->type_name("FORMAT")
        ->check(CLI::IsMember({"csv", "jsonl"}).description(""));
    add_repeating(write, "--vars", "A,B.C", "The variables (all that were kept)",
                  [this](const std::string& names) { export_.vars.push_back(names); });
    add_role(write, export_.role, "Write only what this role sees");
    add_time(write, "--from", export_.from, "Leave out what is earlier");
    add_time(write, "--until", export_.until, "Leave out what is later");

    CLI::App& again = define("replay", "Run a stored session again, and say whether it matches",
                             [this] { return replay_session(database_, session_); });
    add_session(again, session_);
    add_database(again, database_);

    CLI::App& copy = define("backup", "Copy the database, also while a server is using it",
                            [this] { return back_up(database_, file_); });
    copy.add_option("FILE", file_, "The copy, which must not exist yet")->required()->type_name("");
    add_database(copy, database_);
  }

  void define_debrief() {
    CLI::App& command = define("debrief", "Write the account of a stored session, as HTML or xAPI", [this] {
      debrief_.database = database_;
      return debrief_session(debrief_);
    });
    add_session(command, debrief_.session);
    add_database(command, database_);
    add_role(command, debrief_.role, "Tell only what this role sees");
    command.add_option("--output", debrief_.page, "Write the page here (standard output)")->type_name("FILE");
    command.add_option("--xapi", debrief_.statements, "Write xAPI statements; - is standard output")->type_name("FILE");
    command.add_option("--lrs", debrief_.record_store, "Send xAPI statements to a record store")->type_name("URL");
    command.add_option("--home-page", debrief_.home_page, "The site that names learners in xAPI")->type_name("URL");
    command.add_flag("--pseudonyms", debrief_.pseudonyms, "Keep learners' names out of xAPI statements");
  }

  bool is_remote() const {
    return !remote_.address.empty() || !session_.empty() || !remote_.token.empty() || !remote_.token_file.empty();
  }

  int in_world(const std::function<int(ShellBackend&)>& command) {
    if (auto sound = check_options(world_); !sound) return refuse(sound.error());
    const bool remote = is_remote();
    if (remote_.address.empty()) remote_.address = kUsualServer;
    if (remote && app_.get_subcommands().front()->count("--as") == 0) world_.role.clear();
    const auto world = remote ? open_remote_shell(remote_, session_, world_) : open_local_shell(world_);
    return world ? command(**world) : refuse(world.error());
  }

  CLI::App app_{"Simulates plants that are taken apart while they run.", "isqs"};
  std::function<int()> chosen_;

  Flags serve_;
  RunOptions run_;
  CheckOptions check_;
  AskOptions ask_;
  VerifyOptions verify_;
  TuneOptions tune_;
  PlaybackOptions draw_;
  ManualOptions manual_;
  ExportOptions export_;
  DebriefOptions debrief_;
  WorldOptions world_;
  std::vector<std::string> question_;
  TokenOptions token_;
  Remote remote_;
  std::string session_;
  std::string file_;
  std::string database_ = kDefaultDatabase;
  bool json_ = false;
};

}  // namespace
}  // namespace isqs

int main(int argc, char** argv) {
  // A closed pipe and a file that is too large then show as failed writes, which every command reports.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return isqs::CommandLine().execute(argc, argv);
  } catch (const std::bad_alloc&) {
    return isqs::report({.message = "isqs ran out of memory"}, isqs::kExitFailed);
  } catch (const std::exception& fault) {
    return isqs::report({.message = fmt::format("internal error: {}", fault.what())}, isqs::kExitFailed);
  }
}
