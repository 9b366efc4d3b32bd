// The network's side of live updates, on a thread of its own.
#ifndef POLYGLOT_LIVE_LINK_HPP
#define POLYGLOT_LIVE_LINK_HPP

#include <charconv>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "../stored.hpp"
#include "http.hpp"

namespace polyglot::detail {

/// It keeps only the newest package, so a program that polls seldom only skips versions.
template <class Package, class Schema>
class live_link {
public:
    struct news {
        /// Null if there is no new one.
        std::unique_ptr<Package> package;
        bool connected = false;
        std::string message;
    };

    live_link(std::span<const u8> first, const live_options& options) : http_(options.url, options.token, closed_) {
        const schema_tables& schema = tables_of<Schema>();
        std::string groups;
        for (u32 i = 0; i < schema.groups.count; ++i) groups.append(schema.names[schema.groups.first + i].text) += ',';
        const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
        target_ = "/live/" + net::escaped(options.package_name) + "?groups=" + net::escaped(groups) +
                  "&config=" + net::escaped(options.config) + "&locale=" + net::escaped(options.locale) +
                  "&name=" + net::escaped(options.name) + "&client=" + hex(static_cast<u64>(now));
        // A copy, since the program may release its own while a patch reads it.
        thread_ = std::thread([this, copy = std::vector<u8>(first.begin(), first.end())]() mutable {
            if (auto stored = stored_package::open(std::move(copy))) held_.push_back(*stored);
            run();
        });
    }

    ~live_link() {
        closed_ = true;
        thread_.join();
    }

    news take() {
        const std::lock_guard lock(mutex_);
        return {std::move(latest_.package), latest_.connected, latest_.message};
    }

private:
    static constexpr int retry_milliseconds = 500;

    struct part {
        u32 base;
        std::string_view content;
    };

    static std::string hex(u64 number) {
        char digits[16];
        return {digits, std::to_chars(digits, digits + 16, number, 16).ptr};
    }

    void run() {
        while (!closed_) {
            std::string target = target_ + "&state=" + hex(state_) + "&problem=" + net::escaped(problem_.substr(0, 500));
            for (std::size_t i = 0; i < held_.size(); ++i) target.append(i ? "," : "&holds=") += hex(held_[i].checksum());
            std::string answer, fault = http_.get(target, answer);
            if (fault.empty() && read(answer)) continue;
            state_ = 0;
            if (fault.empty()) fault = "its answer is damaged";
            publish({nullptr, false, "no live updates from " + http_.authority + ": " + fault});
            for (int waited = 0; waited < retry_milliseconds && !closed_; waited += net::slice_milliseconds) {
                std::this_thread::sleep_for(std::chrono::milliseconds(net::slice_milliseconds));
            }
        }
    }

    /// False if the answer is damaged.
    bool read(std::string_view rest) {
        bool whole = true;
        const auto bytes = [&](std::size_t size) {
            whole = whole && size <= rest.size();
            const std::string_view taken = rest.substr(0, size);
            rest.remove_prefix(taken.size());
            return taken;
        };
        const auto number = [&] {
            const std::string_view taken = bytes(4);
            return whole ? load<u32>(bytes_at(taken.data())) : 0;
        };
        const u64 low = number(), high = number();
        const u32 message_size = number(), count = number();
        const std::string errors(bytes(message_size));
        std::vector<part> parts;
        while (whole && parts.size() < count) {
            const u32 base = number();
            parts.push_back({base, bytes(number())});
            whole = whole && base <= held_.size();
        }
        if (!whole) return false;
        state_ = high << 32 | low;
        std::unique_ptr<Package> newest;
        if (const failure failed = parts.empty() ? failure() : open_parts(parts, newest)) {
            problem_ = "this program cannot take the new data: " + failed->message;
            if (failed->reason == reason::patch) {
                held_.clear();
                state_ = 0;
            }
        }
        publish({std::move(newest), true, errors.empty() ? problem_ : errors});
        return true;
    }

    failure open_parts(const std::vector<part>& parts, std::unique_ptr<Package>& newest) {
        std::vector<stored_package> stored;
        bool same = parts.size() == held_.size();
        for (const auto& [base, content] : parts) {
            same = same && content.empty() && base == stored.size() + 1;
            auto one = !base             ? stored_package::open(copy_of(content))
                       : content.empty() ? result<stored_package>(stored_package(held_[base - 1]))
                                         : held_[base - 1].patched(source(content.data(), content.size()));
            if (!one) return one.error();
            stored.push_back(*one);
        }
        if (!same) {
            open_options options;
            for (std::size_t i = 0; i + 1 < stored.size(); ++i) options.dependencies.add(stored[i]);
            auto opened = Package::template load<Package>(stored.back(), std::move(options), trust::none);
            if (!opened) return opened.error();
            newest = std::make_unique<Package>(*std::move(opened));
            held_ = std::move(stored);
        }
        problem_.clear();
        return {};
    }

    static source copy_of(std::string_view content) { return std::vector<char>(content.begin(), content.end()); }

    /// What it replaces is destroyed after the lock is let go.
    void publish(news fresh) {
        const std::lock_guard lock(mutex_);
        if (!fresh.package) fresh.package = std::move(latest_.package);
        std::swap(latest_, fresh);
    }

    std::atomic<bool> closed_ = false;
    const net::http_client http_;
    std::string target_, problem_;
    std::vector<stored_package> held_;
    u64 state_ = 0;
    std::mutex mutex_;
    news latest_;
    std::thread thread_;
};

}  // namespace polyglot::detail

#endif
