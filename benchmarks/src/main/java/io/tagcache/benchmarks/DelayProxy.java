package io.tagcache.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A TCP proxy on loopback that holds each request back for 1 ms. Like a network, it lets requests overlap. */
final class DelayProxy {

    private DelayProxy() {}

    /** Starts a proxy to a port, and returns its own port. */
    static int start(int target) throws IOException {
        ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), target);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                inBackground(() -> delay(client, server));
                inBackground(() -> {
                    try (client) {
                        server.getInputStream().transferTo(client.getOutputStream());
                    }
                });
            }
        });
        return listener.getLocalPort();
    }

    private static void delay(Socket from, Socket to) throws IOException {
        ScheduledExecutorService wire = Executors.newSingleThreadScheduledExecutor();
        byte[] buffer = new byte[65_536];
        try (to) {
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                byte[] packet = Arrays.copyOf(buffer, length);
                wire.schedule(
                        () -> {
                            to.getOutputStream().write(packet);
                            return null;
                        },
                        1,
                        TimeUnit.MILLISECONDS);
            }
        } finally {
            wire.shutdownNow();
        }
    }

    private static void inBackground(Transfer transfer) {
        Thread thread = new Thread(() -> {
            try {
                transfer.run();
            } catch (IOException e) {
                // Every connection ends this way: its fork has exited.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private interface Transfer {
        void run() throws IOException;
    }
}
