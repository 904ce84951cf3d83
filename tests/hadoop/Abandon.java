import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;

/** Dies with two files open in HDFS, each of a block and a half. Only `/open/flushed` has been flushed. */
class Abandon {
    static final int BLOCK = 1 << 20;

    public static void main(String[] arguments) throws Exception {
        FileSystem hdfs = FileSystem.get(new Configuration());
        Path unflushed = new Path("/open/unflushed");
        write(hdfs, unflushed);
        write(hdfs, new Path("/open/flushed")).hflush();
        while (hdfs.getFileStatus(unflushed).getLen() < BLOCK) Thread.sleep(50);
        Runtime.getRuntime().halt(0);
    }

    static FSDataOutputStream write(FileSystem hdfs, Path path) throws Exception {
        FSDataOutputStream out = hdfs.create(path, true, 4096, (short) 1, BLOCK);
        out.write("a line.\n".repeat(BLOCK / 8 * 3 / 2).getBytes());
        return out;
    }
}
