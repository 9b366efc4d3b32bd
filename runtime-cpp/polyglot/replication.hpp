// Content hashes, snapshots and deltas. Include this beside a generated header. See docs/cpp-model.md.
#ifndef POLYGLOT_REPLICATION_HPP
#define POLYGLOT_REPLICATION_HPP

#include "saves.hpp"
#include "saving/sent.hpp"

namespace polyglot::model {

/// Equal in every language, for the audience of these groups.
inline result<std::uint64_t> content_hash(const node& of, const std::vector<std::string>& groups = {}) {
    return detail::hasher(detail::hasher::audience_of(of, groups)).hash(of);
}

/// Tells replicas of a node, as the audience of some groups may see it. It keeps the node alive.
class replicator {
public:
    static result<replicator> create(node& source, const std::vector<std::string>& groups = {}) {
        detail::audience wanted = detail::hasher::audience_of(source, groups);
        detail::differ reader(wanted);
        if (const auto hashed = reader.hash(source); !hashed) return hashed.error();
        return replicator(std::move(wanted), reader.note(source));
    }

    /// All that has been sent: the node as it was at the last delta. Later deltas follow on from it.
    result<std::vector<std::uint8_t>> snapshot() const {
        return detail::pack(sent_.envelope(detail::record_of("hash", detail::document::integer(sent_.hash))));
    }

    /// What has changed since the last one. Empty if nothing has.
    result<std::vector<std::uint8_t>> delta() {
        detail::differ reader(audience_);
        const auto hashed = reader.hash(*sent_.source);
        if (!hashed) return hashed.error();
        if (*hashed == sent_.hash) return std::vector<std::uint8_t>();
        detail::document message = detail::record_of("base", detail::document::integer(sent_.hash));
        message.add("hash", detail::document::integer(*hashed));
        message.add("data", reader.update(sent_));
        return detail::pack(std::move(message));
    }

private:
    replicator(detail::audience wanted, detail::sent_node sent)
        : audience_(std::move(wanted)), sent_(std::move(sent)) {}

    detail::audience audience_;
    detail::sent_node sent_;
};

/// Makes a node follow a replicator, in any language. The node sends its own events.
class replica {
public:
    explicit replica(node& target) noexcept : node_(&target) {}

    /// That of the last message applied.
    std::optional<std::uint64_t> hash() const noexcept { return hash_; }

    /// Takes a snapshot or a delta. One that is refused changes nothing.
    status apply(std::span<const std::uint8_t> message) {
        using detail::document;
        const result<document> whole = detail::unpack(message);
        if (!whole) return whole.error();
        const document *next = whole->find("hash"), *base = whole->find("base");
        if (!next || next->kind != document::form::natural || (base && base->kind != document::form::natural)) {
            return error{reason::value, "this is neither a snapshot nor a delta"};
        }
        if (base && base->bits != hash_)
            return error{reason::out_of_step, "this delta does not follow the last message: take a new snapshot"};
        const load_mode mode = base ? load_mode::patch : load_mode::whole;
        return detail::load_into(detail::subject_of(node_), *whole, mode, nullptr, [&] { hash_ = next->bits; });
    }

private:
    ref<> node_;
    std::optional<std::uint64_t> hash_;
};

}  // namespace polyglot::model

#endif
