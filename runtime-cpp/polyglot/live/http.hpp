// One HTTP request, which another thread can call off.
#ifndef POLYGLOT_LIVE_HTTP_HPP
#define POLYGLOT_LIVE_HTTP_HPP

#include <atomic>
#include <string>
#include <string_view>

#include "sockets.hpp"

namespace polyglot::detail::net {

inline constexpr int slice_milliseconds = 50;

inline std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        result += {'%', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
    }
    return result;
}

class http_client {
public:
    http_client(std::string_view url, std::string_view token, const std::atomic<bool>& called_off)
        : called_off_(called_off) {
        if (url.starts_with("http://")) url.remove_prefix(7);
        while (url.ends_with('/')) url.remove_suffix(1);
        const std::size_t colon = url.ends_with(']') ? url.npos : url.rfind(':');
        authority = url;
        host_ = url.substr(0, colon);
        port_ = colon == url.npos ? "80" : url.substr(colon + 1);
        if (host_.starts_with('[')) host_ = host_.substr(1, host_.size() - 2);
        headers_ = " HTTP/1.1\r\nHost: " + authority + "\r\nConnection: close\r\n";
        if (!token.empty()) headers_.append("Authorization: Bearer ").append(token.substr(0, token.find_first_of("\r\n"))) += "\r\n";
        headers_ += "\r\n";
    }

    /// Empty if `body` holds the answer, and otherwise what went wrong.
    std::string get(const std::string& target, std::string& body) const {
        address* const found = resolve(host_.c_str(), port_.c_str());
        if (!found) return "expected the address of a known host, such as http://127.0.0.1:5556";
        const std::string request = "GET " + target + headers_;
        body.clear();
        for (const address* one = found; one && body.empty(); one = one->ai_next) {
            const handle connection = start_connecting(*one);
            if (send_all(connection, request)) receive_all(connection, body);
            hang_up(connection);
        }
        forget(found);
        const std::size_t end_of_head = body.find("\r\n\r\n");
        if (!body.starts_with("HTTP/1.1 ") || end_of_head == body.npos) return "it does not answer";
        const std::string status = body.substr(9, 3);
        body.erase(0, end_of_head + 4);
        return status == "200" ? std::string() : status + " " + body.substr(0, 500);
    }

    std::string authority;

private:
    static constexpr int connecting_seconds = 5, silence_seconds = 60;
    static constexpr std::size_t chunk = 1 << 16, longest_answer = 0x7FFFFFFF;

    bool await(handle connection, bool to_send, int seconds) const {
        for (int waited = 0; waited < 1000 * seconds && !called_off_; waited += slice_milliseconds) {
            if (is_ready(connection, to_send, slice_milliseconds)) return true;
        }
        return false;
    }

    bool send_all(handle connection, std::string_view rest) const {
        while (!rest.empty() && await(connection, true, connecting_seconds)) {
            const std::ptrdiff_t sent = send_some(connection, rest.data(), rest.size());
            if (sent <= 0) break;
            rest.remove_prefix(static_cast<std::size_t>(sent));
        }
        return rest.empty();
    }

    void receive_all(handle connection, std::string& all) const {
        std::string piece(chunk, '\0');
        while (all.size() < longest_answer && await(connection, false, silence_seconds)) {
            const std::ptrdiff_t received = receive_some(connection, piece.data(), chunk);
            if (received <= 0) break;
            all.append(piece, 0, static_cast<std::size_t>(received));
        }
    }

    const std::atomic<bool>& called_off_;
    std::string host_, port_, headers_;
};

}  // namespace polyglot::detail::net

#endif
