package org.wikimedia.analytics.refinery.job.refine.cli;

/** Has the name of Wikimedia's class, whose jar is not on Maven Central, and prints its arguments. */
public class RefineHiveDataset {
    public static void main(String[] args) {
        System.out.print(String.join("\n", args));
    }
}
