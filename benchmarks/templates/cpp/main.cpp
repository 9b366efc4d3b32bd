// Usage: PACKAGE PEER_DATA SECONDS OPERATION SIDE...
// Times the sides in turn, and prints a line for each: its name, its best time and its checksum.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include "harness.hpp"

namespace {

constexpr int least_rounds = 5;
constexpr double least_sample_seconds = 0.002;

struct Runner {
    std::string name;
    bench::Work work;
    uint64_t checksum = 0;
    long repeats = 1;
    double best = 1e300;

    double sample() {
        const auto start = std::chrono::steady_clock::now();
        for (long repeat = 0; repeat < repeats; ++repeat) checksum = work();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
};

}  // namespace

int main(int count, char** arguments) {
    const bench::Inputs inputs{arguments[1], arguments[2]};
    std::vector<Runner> runners;
    for (int index = 5; index < count; ++index) {
        const auto& prepare = bench::sides().at(std::string(arguments[4]) + " " + arguments[index]);
        Runner& runner = runners.emplace_back(Runner{arguments[index], prepare(inputs)});
        runner.sample();
        while (runner.sample() < least_sample_seconds) runner.repeats *= 2;
    }
    double left = std::stod(arguments[3]);
    for (int round = 0; round < least_rounds || left > 0; ++round) {
        for (Runner& runner : runners) {
            const double seconds = runner.sample();
            runner.best = std::min(runner.best, seconds / static_cast<double>(runner.repeats));
            left -= seconds;
        }
    }
    for (const Runner& runner : runners) {
        std::printf("%s\t%.9g\t%" PRIu64 "\n", runner.name.c_str(), runner.best, runner.checksum);
    }
}
