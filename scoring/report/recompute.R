# Recomputes the report's numbers from the data, and compares them with what tomlab reported.
# Needs R 4.2 or later, and lme4 for mixed models. In this folder, run: Rscript recompute.R

read <- function(path) {
  rows <- read.csv(path, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  names(rows)[1] <- "test"  # without the byte-order mark
  rows
}
agreed <- TRUE
checked <- character()
check <- function(title, reported, keys, recompute, near = function(a, b) abs(a - b) < 1e-5) {
  if (nrow(reported) == 0) return(invisible())
  ours <- do.call(rbind, lapply(seq_len(nrow(reported)), function(i) recompute(reported[i, ])))
  theirs <- do.call(cbind, lapply(reported[colnames(ours)], as.numeric))
  same <- ifelse(is.na(ours) | is.na(theirs), is.na(ours) & is.na(theirs), near(ours, theirs))
  cat("\n", title, "\n", sep = "")
  print(cbind(reported[keys], signif(ours, 5), agrees = apply(same, 1, all)), row.names = FALSE)
  agreed <<- agreed && all(same)
  checked <<- union(checked, title)
}
options(width = 200)

totals <- merge(read("data/totals.csv"), read("check/groups.csv"))
totals <- totals[totals$complete == "true" & totals$maximum != "0", ]
check("Totals of each scale", read("check/descriptives.csv"), c("test", "scale", "group"), function(row) {
  own <- merge(totals, row[c("test", "scale", "group")])
  x <- as.numeric(own$points)
  interval <- if (length(unique(x)) > 1) t.test(x)$conf.int else c(NA, NA)
  if (row$cut == "true") interval <- pmin(pmax(interval, 0), max(as.numeric(own$maximum)))
  c(n = length(x), mean = mean(x), sd = sd(x), min = min(x), max = max(x), low = interval[1],
    high = interval[2], percent = mean(100 * x / as.numeric(own$maximum)))
})

# Kappa, weighted kappa or AC1 of a table of counts.
coefficient <- function(counts, name) {
  p <- counts / sum(counts)
  first <- rowSums(p)
  second <- colSums(p)
  use <- (first + second) / 2
  credit <- credit_of(p, name)
  chance <- if (name == "AC1") sum(use * (1 - use)) / (nrow(p) - 1) else sum(first * credit %*% second)
  (sum(credit * p) - chance) / (1 - chance)
}
credit_of <- function(p, name) {
  apart <- abs(row(p) - col(p)) / (nrow(p) - 1)
  switch(name, linear = 1 - apart, quadratic = 1 - apart^2, 1 * (apart == 0))
}

# A row for each card and a column for each cell of the raters' table.
ratings <- read("data/ratings.csv")
ratings <- ratings[ratings$rater_kind == "person", ]
pairs_on_cards <- function(row) {
  own <- merge(ratings, row[c("test", "criterion", "control")])
  if (row$unit == "answer") own <- own[own$repeated == "false", ]
  story <- paste(own$run, own$sitting, own$language, own$story_id, own$round)
  own$item <- if (row$unit == "answer") own$answer_id else paste(story, own$question_id, own$answer_id)
  own$card <- if (grepl("by card", row$interval)) ave(as.numeric(own$answer_id), story, FUN = min) else own$item
  own <- unique(own[c("card", "item", "rater", "value")])
  pairs <- merge(own, own, by = c("card", "item"))
  pairs <- pairs[pairs$rater.x < pairs$rater.y, ]
  levels <- strsplit(row$levels, " ")[[1]]
  unclass(table(pairs$card, interaction(factor(pairs$value.x, levels), factor(pairs$value.y, levels))))
}
square <- function(cells) matrix(cells, sqrt(length(cells)))

kappas <- read("check/kappa.csv")
keys <- c("test", "criterion", "control", "coefficient", "unit")
check("Agreement", kappas, keys, function(row) {
  counts <- square(colSums(pairs_on_cards(row)))
  c(n = sum(counts), agreement = sum(diag(counts)) / sum(counts), kappa = coefficient(counts, row$coefficient))
})

# Wald's intervals and resampled cards occur only in results that an earlier tomlab froze.
kappas <- kappas[kappas$low != "", ]
check("Wald's intervals of agreement", kappas[kappas$interval == "Wald", ], keys, function(row) {
  counts <- square(colSums(pairs_on_cards(row)))
  k <- coefficient(counts, row$coefficient)
  p <- counts / sum(counts)
  credit <- credit_of(p, row$coefficient)
  chance <- sum(rowSums(p) * credit %*% colSums(p))
  terms <- credit - outer(c(credit %*% colSums(p)), c(rowSums(p) %*% credit), "+") * (1 - k)
  variance <- (sum(p * terms^2) - sum(p * terms)^2) / (1 - chance)^2 / sum(counts)  # Fleiss et al. (1969)
  k + c(low = -1, high = 1) * qnorm(0.975) * sqrt(max(variance, 0))
})

# The posterior weights each card, or each answer, by a gamma variate, and gives each of the q x q
# cells 1/q^2 of an average one more. R draws other numbers than tomlab did, so each reported end
# must lie within 1.5 percentiles of R's, which is over four times the error of drawing.
set.seed(1)
draws <- 10000
drawn <- list()
check("Intervals of agreement", kappas[kappas$interval != "Wald", ], c(keys, "interval"), function(row) {
  cards <- pairs_on_cards(row)
  kind <- do.call(paste, as.data.frame(cards))
  kinds <- cards[!duplicated(kind), , drop = FALSE]
  times <- tabulate(match(kind, unique(kind)))
  if (row$interval == "resampled by card") {
    weights <- rmultinom(draws, nrow(cards), times)
  } else {
    kinds <- rbind(kinds, diag(ncol(cards)) * mean(rowSums(cards)))
    times <- c(times, rep(1 / ncol(cards), ncol(cards)))
    weights <- matrix(rgamma(draws * length(times), times), length(times))
  }
  values <- apply(crossprod(kinds, weights), 2, function(cells) coefficient(square(cells), row$coefficient))
  estimate <- coefficient(square(colSums(cards)), row$coefficient)
  ends <- function(low, high) {  # widened to hold the estimate
    at <- quantile(values, c(low, high), na.rm = TRUE, names = FALSE)
    c(low = min(at[1], estimate), high = max(at[2], estimate))
  }
  drawn$from <<- rbind(drawn$from, ends(0.01, 0.96))
  drawn$to <<- rbind(drawn$to, ends(0.04, 0.99))
  ends(0.025, 0.975)
}, near = function(ours, theirs) theirs > drawn$from - 1e-5 & theirs < drawn$to + 1e-5)

# An experiment's accuracies, with Wilson's interval.
samples <- read("check/samples.csv")
check("Accuracies", read("check/accuracies.csv"), c("test", "comparison", "condition"), function(row) {
  d <- merge(samples, row[c("test", "comparison", "condition")])
  right <- d$outcome == "1"
  interval <- suppressWarnings(prop.test(sum(right), nrow(d), correct = FALSE))$conf.int
  c(right = sum(right), n = nrow(d), low = interval[1], high = interval[2], solved = sum(tapply(right, d$story, all)))
})

# The p-values of the comparisons, before Holm's correction.
observations <- read("check/observations.csv")
observations$value <- as.numeric(observations$value)
check("Unadjusted p-values of comparisons", read("check/tests.csv"), c("test", "comparison", "method", "x", "y"), function(row) {
  d <- merge(observations, row[c("test", "comparison")])
  x <- d$value[d$group == row$x]
  y <- d$value[d$group == row$y]
  differences <- function() {
    both <- merge(d[d$group == row$x, ], d[d$group == row$y, ], by = "pair")
    round(both$value.x - both$value.y, 10)
  }
  exact <- function(values, n) n < 50 && !anyDuplicated(values)
  c(p = switch(row$method,
    two_way_anova = {
      sums <- list(first = "contr.sum", second = "contr.sum")
      drop1(lm(value ~ first * second, d, contrasts = sums), . ~ ., test = "F")[row$x, "Pr(>F)"]
    },
    one_way_anova = oneway.test(value ~ group, d, var.equal = TRUE)$p.value,
    welch_anova = oneway.test(value ~ group, d)$p.value,
    kruskal_wallis = kruskal.test(d$value, factor(d$group))$p.value,
    games_howell = with(t.test(x, y), ptukey(
      abs(statistic[[1]]) * sqrt(2), length(unique(d$group)), parameter[[1]], lower.tail = FALSE
    )),
    student_t = , one_case_t = t.test(x, y, var.equal = TRUE)$p.value,
    welch_t = t.test(x, y)$p.value,
    paired_t = t.test(differences())$p.value,
    wilcoxon = {
      v <- differences()
      wilcox.test(v, exact = exact(c(0, abs(v)), length(v)))$p.value
    },
    mann_whitney = wilcox.test(x, y, exact = exact(c(x, y), max(length(x), length(y))))$p.value,
    kolmogorov_smirnov = ks.test(x, y, exact = length(c(x, y)) <= 10000)$p.value
  ))
})

# Mixed models, by a glmer that is made to converge tightly. The first condition is the reference.
models <- read("check/models.csv")
skipped <- nrow(models) > 0 && !requireNamespace("lme4", quietly = TRUE)
outcomes <- read("check/outcomes.csv")
for (name in setdiff(paste(outcomes$test, outcomes$comparison), paste(models$test, models$comparison))) {
  cat("\nFALSE: check/models.csv lacks the model of", name, "\n")
  agreed <- FALSE
}
for (terms in if (skipped) list() else split(models, paste(models$test, models$comparison))) {
  d <- merge(outcomes, terms[c("test", "comparison", "condition")])
  d$condition <- factor(d$condition, terms$condition)
  tight <- lme4::glmerControl("bobyqa", tolPwrss = 1e-13, optCtrl = list(rhoend = 1e-9))
  fit <- lme4::glmer(as.numeric(outcome) ~ condition + (1 | story), d, binomial, control = tight)
  check("Mixed models", terms, c("test", "comparison", "condition"), function(row) {
    term <- coef(summary(fit))[match(row$condition, terms$condition), ]
    c(estimate = term[[1]], se = term[[2]], p = term[[4]], story_sd = lme4::getME(fit, "theta")[[1]])
  }, near = function(a, b) abs(a - b) < 5e-3 * pmax(1, abs(b)))  # glmer's SEs are no more exact
}

if (!agreed) stop("Some numbers differ from the report: see the rows with FALSE.", call. = FALSE)
if (length(checked) == 0) stop("Nothing was checked: the report has no numbers that this script recomputes.", call. = FALSE)
cat("\nRecomputed:", paste("\n -", checked))
cat("\nNot recomputed: any other number, such as test statistics, effect sizes, Holm's p, tables by",
    "story or tag,\nfurther counts and kappas in the method's sentences, and what README.txt names as unchecked.\n\n")
if (skipped) {
  cat("INCOMPLETE. SKIPPED: the mixed models. Run install.packages(\"lme4\") to check them too.\n")
} else {
  cat("All of these recomputed numbers agree with the report.\n")
}
